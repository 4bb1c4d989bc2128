// The input box, with what is attached to the message and the switches around it.

import type { Attachment, Setting, State } from "../src/panel/messages";
import { joined } from "../src/words";
import { type Child, button, fill, h, icon, iconButton, region, withProperties } from "./dom";
import { type Draft, command, host } from "./host";
import { Intent } from "./intent";
import { Mentions } from "./mentions";

export class Composer {
  private readonly input = withProperties(h("textarea"), { rows: 2, ariaLabel: "Message to the agent" });
  readonly mentions = new Mentions(this.input, (file) => this.attach([file]));
  readonly intent = new Intent(this.input, () => this.draw());

  private readonly chips = h("div", "chips");
  private readonly alone = withProperties(button("plain toggle", () => this.setAuto(!this.auto), icon("rocket"), h("span", "", "Autonomous")), {
    title: "Autonomous: the agent plans the task, and works through it without asking",
  });
  private readonly model = withProperties(button("plain", command("switchModel")), { title: "Switch the model" });
  private readonly approval = withProperties(button("plain", command("switchApproval")), { title: "Switch the approval mode" });
  private readonly showModel = region(this.model, (model: Setting) => renderSetting("chip", "", model));
  private readonly showApproval = region(this.approval, (approval: Setting) => renderSetting("shield", "Approval: ", approval));
  private readonly stop = iconButton("debug-stop", "Stop", () => command("stop", { session: this.state?.session?.id })());
  private readonly submit = iconButton("send", "Send (Enter)", () => this.send());

  readonly element = h(
    "footer",
    "composer",
    this.mentions.element,
    h("div", "box", this.intent.element, this.chips, this.input, h("div", "line", iconButton("mention", "Add a file or the selection (@)", () => this.mention()), this.alone, h("span", "grow"), this.stop, this.submit)),
    h("div", "line switches", this.model, this.approval),
  );

  private context: Attachment[] = [];
  private auto = false;
  private state?: State;

  constructor(private readonly onSend: () => void) {
    this.stop.classList.add("stop");
    this.input.oninput = () => {
      this.mentions.typed();
      this.changed();
    };
    this.input.onkeydown = (event) => {
      if (event.isComposing) {
        return;
      }
      if (this.mentions.press(event.key)) {
        event.preventDefault();
      } else if (event.key === "Enter" && !event.shiftKey) {
        event.preventDefault();
        this.send();
      }
    };
    this.restore(host.getState() ?? { prompt: "", context: [] });
  }

  update(state: State): void {
    this.state = state;
    const status = state.session?.status;
    this.intent.update(status?.question?.guidance && !status.elsewhere ? status.question.id : undefined);
    this.draw();
  }

  focus(): void {
    this.input.focus();
  }

  /** Puts a message back that was not sent, in front of what has been typed since. */
  restore({ prompt, context }: Draft): void {
    this.input.value = joined("\n", prompt, this.input.value);
    this.attach(context);
  }

  attach(files: Attachment[]): void {
    this.context = [...new Map([...this.context, ...files].map((file) => [file.uri + file.name, file])).values()];
    fill(this.chips, this.context.map((file) => {
      const remove = iconButton("close", `Remove ${file.name}`, () => {
        this.context = this.context.filter((other) => other !== file);
        this.attach([]);
        this.focus();
      });
      return withProperties(h("span", "chip", icon(file.range ? "selection" : "file"), h("span", "clip", file.name), remove), { title: joined("/", file.folder, file.name) });
    }));
    this.changed();
  }

  private mention(): void {
    const { value, selectionStart, selectionEnd } = this.input;
    this.input.setRangeText(/\S$/.test(value.slice(0, selectionEnd)) ? " @" : "@", Math.max(selectionStart, selectionEnd), selectionEnd, "end");
    this.focus();
    this.mentions.typed();
  }

  private get running(): boolean {
    const status = this.state?.session?.status;
    return status !== undefined && status.state !== "idle";
  }

  private draw(): void {
    const { running } = this;
    const inUse = this.state?.inUse;
    this.showModel(inUse?.model);
    this.showApproval(this.auto && !running ? inUse?.autoApproval : inUse?.approval);
    this.stop.hidden = !running;
    this.alone.hidden = running;
    this.alone.ariaPressed = String(this.auto);
    this.input.placeholder = this.placeholder();
  }

  private placeholder(): string {
    if (this.intent.answers) {
      return "Or tell the agent what to do instead";
    }
    if (this.running) {
      return "Steer the run";
    }
    if (this.auto) {
      return "Describe the task to work through alone";
    }
    return this.state?.session ? "Follow up" : "Ask the agent, or @ to add a file";
  }

  private setAuto(auto: boolean): void {
    this.auto = auto;
    this.draw();
    this.focus();
  }

  private send(): void {
    if (this.input.value.trim()) {
      host.postMessage({ type: "send", prompt: this.input.value, context: this.context, auto: this.auto && !this.running, question: this.intent.answers });
      [this.input.value, this.context] = ["", []];
      this.attach([]);
      // Each run that asks nothing is a choice of its own.
      this.setAuto(false);
      this.onSend();
    }
  }

  private changed(): void {
    host.setState({ prompt: this.input.value, context: this.context });
    this.submit.disabled = !this.input.value.trim();
  }
}

function renderSetting(symbol: string, label: string, { now, next }: Setting): Child[] {
  return [icon(symbol), h("span", "clip", label + now), next && h("span", "clip next", `(next run: ${next})`)];
}
