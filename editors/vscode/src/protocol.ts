// What agentd adds to LSP, as far as the extension reads it.

import type { Diagnostic, Range } from "vscode-languageclient";

/** A file, or a part of one. */
export interface Place {
  uri: string;
  range?: Range;
}

/** The one argument of every agentd.* command. */
export interface Argument extends Partial<Place> {
  prompt?: string;
  diagnostics?: Diagnostic[];
  context?: Place[];
  session?: string;
  question?: string;
  choice?: string;
  prefix?: string;
  hunk?: Hunk["id"];
  model?: string;
  approval?: string;
  name?: string;
}

export interface Question {
  id: string;
  kind: string;
  text: string;
  details?: string;
  /** The details are a unified diff. */
  diff?: boolean;
  choices: string[];
  /** The first words of the command to suggest, if the user may choose which are remembered. */
  prefix?: string;
  path?: string;
  line?: number;
}

/** A choice that needs a prompt, so only a plugin can offer it. */
export const guidance = "Give Guidance…";

/** The server does not know this one. It gets "Always Allow", with the words that the user typed. */
export const allowPrefix = "Always Allow Prefix…";

/** No guidance gets a run past its limit. */
export function choicesOf({ kind, choices, prefix }: Question): string[] {
  return [...choices, ...(kind === "limit" ? [] : [guidance]), ...(prefix ? [allowPrefix] : [])];
}

/** Returns a choice as an argument for agentd.choose. The suggestion goes along only to be edited. */
export function answerOf({ id, prefix }: Question, choice: string): Argument {
  return { question: id, choice, prefix: choice === allowPrefix ? prefix : undefined };
}

export interface Spending {
  cost: number | null;
  usage: { prompt_tokens: number; completion_tokens: number };
}

export interface Result extends Spending {
  session: string;
  stop: string;
  detail: string;
  text: string;
  steps: number;
}

export interface Task {
  id: number;
  title: string;
  status: "pending" | "in_progress" | "done" | "skipped";
  parent?: number;
  check?: string;
  result?: string;
  verified?: boolean;
  attempts?: number;
}

export interface Plan {
  goal: string;
  tasks: Task[];
}

export interface Call {
  id: string;
  tool: string;
  subject: string;
}

export interface Outcome {
  text: string;
  seconds: number;
  error?: string;
  diff?: string;
  unsaved?: string[];
}

/** Events of other types come too, and are ignored. */
export type Event =
  | { type: "start"; workspace: string; approval?: string; auto?: { turns: number; cost: number } }
  | { type: "prompt" | "steer"; text: string; about?: string }
  | { type: "step"; step: number }
  | { type: "turn"; turn: number; of: number }
  | { type: "text" | "notice" | "warning" | "explanation" | "report"; text: string }
  | { type: "retry" | "countdown"; reason: string; seconds: number }
  | { type: "compaction"; kind: string }
  | { type: "rollback"; reason: string }
  | { type: "undo"; files: { name: string; outcome: string }[] | null }
  | ({ type: "tool_call" } & Call)
  | ({ type: "tool_result" } & Call & Outcome)
  | ({ type: "plan" } & Plan)
  | ({ type: "usage" } & Spending)
  | ({ type: "question" } & Question)
  | { type: "answer"; question: string; choice: string }
  | ({ type: "result" } & Result);

/** The notification agentd/event. */
export interface SessionEvent {
  session: string;
  event: Event;
  /** The run started before this editor attached to the daemon. */
  attached?: boolean;
}

export type Status = { session: string; state: "idle" | "running" | "waiting" } | ({ state: "ended" } & Result);

export interface Session {
  id: string;
  title: string;
  updated: string;
  state: string;
}

export interface Replay {
  session: string;
  state: string;
  events: Event[];
}

export interface Provider {
  name: string;
  base_url: string;
  key_env: string;
}

/** The result of agentd.configure. */
export interface Configuration {
  provider: string;
  providers: Provider[];
  model: string;
  key_env: string;
  approval: string;
  approvals: string[];
  problem?: { kind: "no_model" | "settings"; message: string };
}

export interface Hunk {
  id: string;
  /** Whole lines, and empty for a deletion. */
  range: Range;
  removed: string;
}

/** The notification agentd/review. */
export interface FileHunks {
  uri: string;
  hunks: Hunk[];
}
