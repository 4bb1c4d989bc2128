// What the next message from the panel starts: an ordinary run, a plan, or an autonomous run.

import { Disposable, EventEmitter, type Memento } from "vscode";
import type { Kind } from "../protocol";
import type { Runs } from "../runs";

/** The switch outlasts a reload, as the draft does, or a task that was to be planned would be carried out. */
const plansKey = "plansNext";

export class NextRun {
  private current: Kind;
  /** The session that the panel showed last, and whether it was about a plan. */
  private session?: string;
  private planned = false;
  private readonly changed = new EventEmitter<void>();

  readonly onChange = this.changed.event;

  constructor(private readonly runs: Runs, private readonly memory: Memento) {
    this.current = memory.get(plansKey) ? "plan" : "";
  }

  get kind(): Kind {
    return this.current;
  }

  register(): Disposable {
    return Disposable.from(
      // Planning goes on until a run of another kind starts. Each run that asks nothing is a choice of its own.
      this.runs.onStart(() => this.choose(this.runs.shown?.plans ? "plan" : "")),
      this.runs.onChange(() => this.followSession()),
    );
  }

  choose(kind: Kind): void {
    this.current = kind;
    void this.memory.update(plansKey, kind === "plan");
    this.changed.fire();
  }

  /** Wherever a plan waits, also after going back to one, a message revises it and does not start on it. */
  private followSession(): void {
    const { session, plans = false } = this.runs.shown ?? {};
    const turned = session !== this.session;
    if (plans && (turned || !this.planned)) {
      this.choose("plan");
    } else if (turned && this.planned && this.current === "plan") {
      this.choose("");
    }
    this.session = session;
    this.planned = plans;
  }
}
