// Keeps a double press, a double click or a held key from answering the next question too.
//
// A button names its question, but the next question's button takes its place. A key names none.

import { setTimeout as sleep } from "node:timers/promises";
import { type Disposable, window } from "vscode";
import type { Question } from "./protocol";
import type { Runs } from "./runs";
import { glance, repeatDelay } from "./timing";

export class Pace {
  /** The question that the keys answer, and since when the user can have seen that. */
  private first?: { id: string; since: number };
  private lastAnswer = -Infinity;
  private lastKey = -Infinity;

  constructor(private readonly runs: Runs) {}

  register(): Disposable {
    return this.runs.onChange(() => {
      const question = this.runs.questionForKeys;
      if (question?.id !== this.first?.id) {
        this.first = question && { id: question.id, since: performance.now() };
      }
    });
  }

  /** A click now may be the second half of the one that gave the last answer. */
  get justAnswered(): boolean {
    return performance.now() - this.lastAnswer < glance;
  }

  answered(): void {
    this.lastAnswer = performance.now();
  }

  /** Waits until buttons can appear without catching the second half of a double click. */
  async afterDoubleClick(): Promise<void> {
    if (this.justAnswered) {
      await sleep(this.lastAnswer + glance - performance.now());
    }
  }

  /** The question has come on screen only now. */
  shown({ id }: Question): void {
    if (this.first?.id === id) {
      this.first.since = performance.now();
    }
  }

  /** Takes note of a key, and returns the question that it is meant for, if any. */
  keyPressed(): Question | undefined {
    const now = performance.now();
    // A key that is ignored counts too, so that a held key stays ignored until it is let go.
    const repeated = now - this.lastKey < repeatDelay;
    this.lastKey = now;
    if (!this.first) {
      return undefined;
    }
    if (repeated || now - this.first.since < glance) {
      window.setStatusBarMessage("agentd: Too soon. Read the question, then press again", repeatDelay);
      return undefined;
    }
    return this.runs.questionForKeys;
  }
}
