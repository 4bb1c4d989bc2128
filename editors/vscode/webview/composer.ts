// The input box, with what is attached to the message and the switches around it.

import type { Attachment, Setting, State } from "../src/panel/messages";
import { joined } from "../src/words";
import { Attachments } from "./attachments";
import { type Child, button, h, icon, iconButton, region, withProperties } from "./dom";
import { type Draft, command, host } from "./host";
import { Intake } from "./intake";
import { Intent } from "./intent";
import { Mentions } from "./mentions";

export class Composer {
  private readonly input = withProperties(h("textarea"), { rows: 2, ariaLabel: "Message to the agent" });
  readonly mentions = new Mentions(this.input, (file) => this.attach([file]));
  readonly intent = new Intent(this.input, () => this.draw());

  private readonly attachments = new Attachments(() => this.changed(), () => this.focus());
  private readonly intake = new Intake(this.attachments);
  private readonly addFile = iconButton("mention", "Add a file or the selection (@)", () => this.mention());
  private readonly addImage = iconButton("file-media", "Attach an image, or paste or drop one", command("attachImage"));
  private readonly alone = withProperties(button("plain toggle", () => this.setAuto(!this.auto), icon("rocket"), h("span", "", "Autonomous")), {
    title: "Autonomous: the agent plans the task, and works through it without asking",
  });
  private readonly model = withProperties(button("plain", command("switchModel")), { title: "Switch the model" });
  private readonly effort = withProperties(button("plain", command("switchEffort")), { title: "Switch how much the model thinks" });
  private readonly approval = withProperties(button("plain", command("switchApproval")), { title: "Switch the approval mode" });
  private readonly showModel = region(this.model, (model: Setting) => renderSetting("chip", "", model));
  private readonly showEffort = region(this.effort, (effort: Setting) => renderSetting("lightbulb", "Effort: ", effort));
  private readonly showApproval = region(this.approval, (approval: Setting) => renderSetting("shield", "Approval: ", approval));
  private readonly stop = iconButton("debug-stop", "Stop", () => command("stop", { session: this.state?.session?.id })());
  private readonly submit = iconButton("send", "Send (Enter)", () => this.send());

  readonly element = h(
    "footer",
    "composer",
    this.mentions.element,
    h("div", "box", this.intent.element, this.attachments.element, this.input, h("div", "line", this.addFile, this.addImage, this.alone, h("span", "grow"), this.stop, this.submit)),
    h("div", "line switches", this.model, this.effort, this.approval),
  );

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
    this.attachments.add(files);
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
    this.showEffort(inUse?.effort);
    this.showApproval(this.auto && !running ? inUse?.autoApproval : inUse?.approval);
    this.submit.disabled = !this.canSend;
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

  /** An image needs no words, except as the answer to a question. */
  private get canSend(): boolean {
    return this.input.value.trim() !== "" || (this.attachments.hasImage && !this.intent.answers);
  }

  /** An image that was pasted just before belongs to the message. */
  private send(): void {
    const question = this.intent.answers;
    void this.intake.done.then(() => this.sendNow(question));
  }

  private sendNow(question?: string): void {
    if (this.canSend) {
      host.postMessage({ type: "send", prompt: this.input.value, context: this.attachments.all, auto: this.auto && !this.running, question });
      this.input.value = "";
      this.attachments.clear();
      // Each run that asks nothing is a choice of its own.
      this.setAuto(false);
      this.onSend();
    }
  }

  private changed(): void {
    // The draft is stored at each key, which a pasted image is too large for.
    host.setState({ prompt: this.input.value, context: this.attachments.all.filter((item) => "uri" in item) });
    this.submit.disabled = !this.canSend;
  }
}

function renderSetting(symbol: string, label: string, { now, next }: Setting): Child[] {
  return [icon(symbol), h("span", "clip", label + now), next && h("span", "clip next", `(next run: ${next})`)];
}
