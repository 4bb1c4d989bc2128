// Decides and shows what Enter does while a question is open: answer it, or steer the run.
//
// A message is an answer only if the user began it after seeing the question, or said so. The model's own
// question is the exception: the server takes any message as its answer.

import { type Question, isInquiry } from "../src/protocol";
import { glance } from "../src/timing";
import { button, fill, h, icon, withProperties } from "./dom";

export class Intent {
  private readonly words = withProperties(h("span", "line grow"), { id: "intent", role: "status" });
  private readonly other = button("plain", () => this.choose(!this.answering));
  readonly element = withProperties(h("div", "line intent", this.words, this.other), { hidden: true });

  /** The open question, if it takes guidance. */
  private question?: Question;
  private answering = false;
  private timer?: number;

  constructor(private readonly input: HTMLTextAreaElement, private readonly onChange: () => void) {
    input.addEventListener("input", () => clearTimeout(this.timer));
  }

  /** The question that a message would answer now. */
  get answers(): string | undefined {
    return this.answering ? this.question?.id : undefined;
  }

  get inquired(): boolean {
    return isInquiry(this.question);
  }

  update(question?: Question): void {
    if (question?.id === this.question?.id) {
      return;
    }
    this.question = question;
    this.set(this.inquired);
    if (question && !this.input.value.trim()) {
      this.timer = setTimeout(() => this.set(true), glance);
    }
  }

  /** The user says what the message is. */
  choose(answering: boolean): void {
    this.set(answering);
    this.input.focus();
  }

  private set(answering: boolean): void {
    clearTimeout(this.timer);
    this.answering = answering;
    this.element.hidden = !this.question;
    this.input.setAttribute("aria-describedby", this.question ? this.words.id : "");
    const answer = this.inquired ? "Enter answers the question" : "Enter answers the question, and skips the call";
    const words = answering ? answer : "Enter steers the run. The question stays open";
    fill(this.words, [icon(answering ? "reply" : "compass"), h("span", "", words)]);
    this.other.textContent = answering ? "Steer instead" : "Answer instead";
    this.other.hidden = this.inquired;
    this.onChange();
  }
}
