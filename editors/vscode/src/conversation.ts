// A session as the panel shows it: a fold over its events.

import { type Call, type Event, type Outcome, type Plan, type Question, type Result, type Spending, guidance } from "./protocol";
import { joined } from "./words";

export type Row =
  | { kind: "prompt"; text: string; about?: string }
  | { kind: "answer" | "report" | "warning"; text: string }
  | { kind: "note"; icon: string; text: string }
  | { kind: "call"; call: Call; running: boolean; outcome?: Outcome }
  | { kind: "result"; result: Result }
  | { kind: "interrupted" };

export interface Totals {
  cost: number | null;
  input: number;
  output: number;
}

/** The state of a run that is going. */
export interface Progress {
  approval?: string;
  step: number;
  /** Only in an autonomous run. */
  turn?: { turn: number; of: number };
  doing: string;
  /** Why the run waits before it calls the model again. */
  retry?: string;
  question?: Question;
  spent: Totals;
  /** The user's messages that have not reached the model yet. */
  queued: string[];
}

const nothing: Totals = { cost: 0, input: 0, output: 0 };

export class Conversation {
  rows: Row[] = [];
  workspace = "";
  plan?: Plan;
  progress?: Progress;
  /** The rows before this one are as the panel last saw them. */
  unchanged = 0;

  /** By the runs that have ended. */
  private spent = nothing;
  private stepStart = 0;

  constructor(readonly session: string) {}

  get title(): string {
    return this.rows.find((row) => row.kind === "prompt")?.text ?? "";
  }

  get totals(): Totals {
    return sum(this.spent, this.progress?.spent ?? nothing);
  }

  /** Puts what happened earlier in front. If that ends in the run that is going, its last step is still open. */
  prepend(past: Conversation): void {
    if (past.progress) {
      this.rows = this.rows.filter((row) => !isLimits(row));
    }
    this.stepStart = past.progress ? past.stepStart : past.rows.length + this.stepStart;
    this.rows = past.rows.concat(this.rows);
    this.spent = sum(past.spent, this.spent);
    this.plan ??= past.plan;
    this.unchanged = 0;
  }

  /** Ends a run that has no result, since its process is gone. */
  interrupt(): void {
    if (this.progress) {
      this.end({ kind: "interrupted" });
    }
  }

  follow(event: Event): void {
    if (event.type === "start") {
      this.interrupt();
      this.workspace = event.workspace;
      this.progress = { approval: event.approval, step: 0, doing: "Starting", spent: nothing, queued: [] };
      if (event.auto) {
        this.note("rocket", `Working alone, for up to ${event.auto.turns} turns and $${event.auto.cost.toFixed(2)}. To allow more, raise auto.turns and auto.cost.`);
      }
    }
    if (this.progress) {
      advance(this.progress, event);
    }
    this.record(event);
  }

  private record(event: Event): void {
    const last = this.rows.at(-1);
    switch (event.type) {
      case "prompt":
        // The note on a run's limits belongs under the task.
        this.splice(this.rows.length - (isLimits(last) ? 1 : 0), 0, { kind: "prompt", text: event.text, about: event.about });
        break;
      case "steer":
        this.add({ kind: "prompt", text: event.text, about: event.about });
        break;
      case "step":
        this.settle();
        break;
      case "text":
        if (last?.kind === "answer" && this.rows.length > this.stepStart) {
          this.splice(this.rows.length - 1, 1, { kind: "answer", text: last.text + event.text });
        } else {
          this.add({ kind: "answer", text: event.text });
        }
        break;
      case "retry":
        if (last?.kind === "answer" && this.rows.length > this.stepStart) {
          this.splice(this.rows.length - 1, 1);
        }
        break;
      case "tool_call":
        this.add({ kind: "call", call: event, running: true });
        break;
      case "tool_result": {
        const index = this.rows.slice(this.stepStart).findIndex((row) => row.kind === "call" && row.running && row.call.id === event.id);
        const { id, tool, subject, ...outcome } = event;
        this.splice(index < 0 ? this.rows.length : this.stepStart + index, 1, { kind: "call", call: { id, tool, subject }, running: false, outcome });
        break;
      }
      case "warning":
      case "report":
        this.add({ kind: event.type, text: event.text });
        break;
      case "notice":
        this.note("info", event.text);
        break;
      case "explanation":
        this.note("comment", `The model explains: ${event.text}`);
        break;
      case "rollback":
        this.note("debug-step-back", event.reason);
        break;
      case "compaction":
        this.note("fold", event.kind === "summary" ? "The conversation was summarised, to fit the model's context." : "Old tool output was dropped, to fit the model's context.");
        break;
      case "undo":
        this.note("discard", joined(": ", "Undone", event.files?.slice(0, 20).map(({ name, outcome }) => `${name} (${outcome})`).join(", ")));
        break;
      case "answer":
        if (event.choice && event.choice !== guidance) {
          this.note("reply", `You chose “${event.choice}”.`);
        }
        break;
      case "plan":
        this.plan = event;
        break;
      case "result":
        this.end({ kind: "result", result: event });
        break;
    }
  }

  private end(row: Row): void {
    this.settle();
    this.add(row);
    this.spent = this.totals;
    this.progress = undefined;
  }

  /** Closes a step. A call that has no result by now will get none. */
  private settle(): void {
    for (; this.stepStart < this.rows.length; this.stepStart++) {
      const row = this.rows[this.stepStart];
      if (row?.kind === "call" && row.running) {
        this.splice(this.stepStart, 1, { ...row, running: false });
      }
    }
  }

  note(icon: string, text: string): void {
    this.add({ kind: "note", icon, text });
  }

  private add(row: Row): void {
    this.splice(this.rows.length, 0, row);
  }

  private splice(index: number, removed: number, ...rows: Row[]): void {
    this.rows.splice(index, removed, ...rows);
    this.unchanged = Math.min(this.unchanged, index);
  }
}

function isLimits(row?: Row): boolean {
  return row?.kind === "note" && row.icon === "rocket";
}

function advance(progress: Progress, event: Event): void {
  const doing = (what: string, retry?: string) => Object.assign(progress, { doing: what, retry });
  switch (event.type) {
    case "step":
      progress.step = event.step;
      doing("Thinking");
      break;
    case "turn":
      progress.turn = event;
      break;
    case "text":
      doing("Writing");
      break;
    case "tool_call":
      doing(joined(" ", event.tool, event.subject));
      break;
    case "retry":
    case "countdown": {
      const left = Math.ceil(event.seconds);
      doing(`Trying again in ${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`, event.reason);
      break;
    }
    case "question":
      progress.question = event;
      break;
    case "answer":
      progress.question = undefined;
      break;
    case "steer":
      // Several messages may arrive as one.
      progress.queued = progress.queued.filter((text) => !event.text.includes(text));
      break;
    case "usage":
    case "result":
      progress.spent = totalsOf(event);
      break;
  }
}

function totalsOf({ cost, usage }: Spending): Totals {
  return { cost, input: usage.prompt_tokens, output: usage.completion_tokens };
}

function sum(a: Totals, b: Totals): Totals {
  return { cost: a.cost === null || b.cost === null ? null : a.cost + b.cost, input: a.input + b.input, output: a.output + b.output };
}

export function replayed(session: string, events: Event[]): Conversation {
  const conversation = new Conversation(session);
  events.forEach(conversation.follow.bind(conversation));
  return conversation;
}
