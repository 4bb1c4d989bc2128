// The input box, with what is attached to the message and the switches around it.

import type { Addressee, Attachment, Setting, State } from "../src/panel/messages";
import type { ContextUse, Kind } from "../src/protocol";
import { joined } from "../src/words";
import { Attachments } from "./attachments";
import { Commands } from "./commands";
import { type Child, button, h, icon, iconButton, region, withProperties } from "./dom";
import { Drafts } from "./drafts";
import { type Draft, command, host } from "./host";
import { Intake } from "./intake";
import { Intent } from "./intent";
import { Mentions } from "./mentions";

/** From this percentage on, the context is shown as nearly full. */
const nearlyFull = 80;

export class Composer {
  private readonly input = withProperties(h("textarea"), { rows: 2, ariaLabel: "Message to the agent" });
  readonly mentions = new Mentions(this.input, (file) => this.attach([file]));
  readonly commands = new Commands(this.input, () => this.typed());
  readonly intent = new Intent(this.input, () => this.draw());

  private readonly attachments = new Attachments(() => this.changed(), () => this.focus());
  private readonly intake = new Intake(this.attachments);
  private readonly addFile = iconButton("mention", "Add a file or the selection (@)", () => this.mention());
  private readonly addImage = iconButton("file-media", "Attach an image, or paste or drop one", command("attachImage"));
  private readonly plan = withProperties(button("plain toggle", () => this.toggle("plan"), icon("checklist"), h("span", "clip", "Plan")), {
    title: "Plan: the agent looks into the task, changes nothing, and proposes a plan",
  });
  private readonly alone = withProperties(button("plain toggle", () => this.toggle("auto"), icon("rocket"), h("span", "clip", "Autonomous")), {
    title: "Autonomous: the agent plans the task, and works through it without asking",
  });
  private readonly model = withProperties(button("plain", command("switchModel")), { title: "Switch the model" });
  private readonly effort = withProperties(button("plain", command("switchEffort")), { title: "Switch how much the model thinks" });
  private readonly approval = withProperties(button("plain", command("switchApproval")), { title: "Switch the approval mode" });
  private readonly isolation = withProperties(button("plain toggle", command("toggleIsolation"), icon("git-branch"), h("span", "clip", "Isolated")), {
    title: "Isolated: the agent works in a copy of the workspace, and your files change only when you apply it",
  });
  private readonly showModel = region(this.model, (model: Setting) => renderSetting("chip", "", model));
  private readonly showEffort = region(this.effort, (effort: Setting) => renderSetting("lightbulb", "Effort: ", effort));
  private readonly showApproval = region(this.approval, (approval: Setting) => renderSetting("shield", "Approval: ", approval));
  private readonly context = h("span", "context");
  private readonly showContext = region(this.context, renderContext);
  private readonly stop = iconButton("debug-stop", "Stop", () => command("stop", { session: this.state?.session?.id })());
  private readonly submit = iconButton("send", "Send (Enter)", () => this.send());

  readonly element = h(
    "footer",
    "composer",
    this.mentions.list.element,
    this.commands.list.element,
    h("div", "box", this.intent.element, this.attachments.element, this.input, h("div", "line", this.addFile, this.addImage, this.plan, this.alone, h("span", "grow"), this.stop, this.submit)),
    h("div", "line switches", this.model, this.effort, this.approval, this.isolation, this.context),
  );

  /** The earlier message that was last put in the box. */
  private givenBack = "";
  private state?: State;
  private readonly drafts = new Drafts(host.getState()?.parked);

  constructor(private readonly onSend: () => void) {
    this.stop.classList.add("stop");
    this.input.oninput = () => this.typed();
    this.input.onkeydown = (event) => {
      if (!event.isComposing && this.press(event)) {
        event.preventDefault();
      }
    };
    this.restore(host.getState() ?? { prompt: "", context: [] });
  }

  update(state: State): void {
    this.state = state;
    this.turnTo(state.addressee);
    const status = state.session?.status;
    this.intent.update(status?.question?.guidance && !status.elsewhere ? status.question : undefined);
    this.draw();
  }

  focus(): void {
    this.input.focus();
  }

  /** Puts the draft away with the session that it was typed for, and takes out that of another. */
  turnTo(addressee: Addressee): void {
    const draft = this.drafts.turnTo(addressee, { prompt: this.input.value, context: this.attachments.all });
    if (draft) {
      this.clear();
      this.restore(draft);
      // The question that a message would have answered is the other session's.
      this.intent.update(undefined);
    }
  }

  /** Puts a message back that was not sent, in front of what has been typed for its session since. */
  takeBack(session: string, message: Draft): void {
    if (session === this.drafts.session) {
      this.restore(message);
    } else {
      this.drafts.park(session, message);
      this.changed();
    }
  }

  private restore({ prompt, context }: Draft): void {
    this.input.value = joined("\n", prompt, this.input.value);
    this.attach(context);
  }

  /** Puts an earlier message in front of the draft. It takes the place of the one before, unless the user has edited that. */
  giveBack(message: string): void {
    const { value } = this.input;
    const untouched = this.givenBack !== "" && `${value}\n`.startsWith(`${this.givenBack}\n`);
    const draft = untouched ? value.slice(this.givenBack.length + 1) : value;
    // The box would change the line ends anyway.
    this.givenBack = message.replace(/\r\n?/g, "\n");
    this.input.value = joined("\n", this.givenBack, draft);
    this.input.setSelectionRange(this.givenBack.length, this.givenBack.length);
    this.changed();
  }

  attach(files: Attachment[]): void {
    this.attachments.add(files);
  }

  private typed(): void {
    this.mentions.typed();
    this.commands.typed();
    this.changed();
  }

  /** Reports whether the key has a meaning of its own here. */
  private press({ key, shiftKey }: KeyboardEvent): boolean {
    const sends = key === "Enter" && !shiftKey;
    if (this.mentions.list.press(key)) {
      return true;
    }
    if (!(sends && this.commands.complete) && this.commands.list.press(key)) {
      return true;
    }
    if (sends) {
      this.send();
    } else if (key === "Escape" && this.state?.reply) {
      host.postMessage({ type: "closeReply" });
    }
    return sends;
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
    const kind = this.state?.kind;
    this.showModel(inUse?.model);
    this.showEffort(inUse?.effort);
    this.showApproval(kind === "auto" && !running ? inUse?.autoApproval : inUse?.approval);
    this.submit.disabled = !this.canSend;
    this.stop.hidden = !running;
    this.showContext(this.state?.session?.context);
    this.plan.hidden = running;
    this.plan.ariaPressed = String(kind === "plan");
    this.alone.hidden = running;
    this.alone.ariaPressed = String(kind === "auto");
    this.isolation.hidden = !inUse;
    this.isolation.ariaPressed = String(inUse?.isolated === true);
    this.input.placeholder = this.placeholder();
  }

  private placeholder(): string {
    if (this.intent.answers) {
      return this.intent.inquired ? "Or type your own answer" : "Or tell the agent what to do instead";
    }
    if (this.running) {
      return this.state?.session?.status.planning ? "Steer the planning" : "Steer the run";
    }
    if (this.state?.kind === "plan") {
      return this.state.session?.status.proposed ? "Say what to change in the plan" : "Describe the task to plan";
    }
    if (this.state?.kind === "auto") {
      return "Describe the task to work through alone";
    }
    if (this.state?.session) {
      return "Follow up";
    }
    return this.state?.inUse?.isolated ? "Describe the task to do in a copy" : "Ask the agent, or type @ or /";
  }

  private toggle(kind: Kind): void {
    host.postMessage({ type: "toggle", kind });
    this.focus();
  }

  /** An image needs no words, except as the answer to a question. */
  private get canSend(): boolean {
    return this.input.value.trim() !== "" || (this.attachments.hasImage && !this.intent.answers);
  }

  /** An image that was pasted just before belongs to the message. */
  private send(): void {
    const question = this.intent.answers;
    const { session } = this.drafts;
    void this.intake.done.then(() => this.sendNow(session, question));
  }

  private sendNow(session: string, question?: string): void {
    if (this.canSend && session === this.drafts.session) {
      host.postMessage({ type: "send", prompt: this.input.value, context: this.attachments.all, session, question });
      this.clear();
      this.focus();
      this.onSend();
    }
  }

  private clear(): void {
    this.input.value = "";
    this.givenBack = "";
    this.attachments.clear();
    this.typed();
  }

  private changed(): void {
    this.drafts.store({ prompt: this.input.value, context: this.attachments.all });
    this.submit.disabled = !this.canSend;
  }
}

function renderContext({ tokens, limit, percent, text }: ContextUse): Child[] {
  const ring = h("span", percent >= nearlyFull ? "ring full" : "ring");
  ring.style.setProperty("--filled", `${percent}%`);
  const title = `${text}: ${tokens.toLocaleString("en")} of ${limit.toLocaleString("en")} tokens. /compact makes room`;
  return [withProperties(h("span", "line", ring, h("span", "wide", text), h("span", "narrow", `${percent}%`)), { title, role: "img", ariaLabel: text })];
}

function renderSetting(symbol: string, label: string, { now, next }: Setting): Child[] {
  return [icon(symbol), h("span", "clip", label + now), next && h("span", "clip next", `(next run: ${next})`)];
}
