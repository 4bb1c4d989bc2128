// What agentd adds to LSP, as far as the extension reads it.

import type { Diagnostic, Range } from "vscode-languageclient";

/** A file, or a part of one. */
export interface Place {
  uri: string;
  range?: Range;
}

/** An image that has no file. */
export interface PastedImage {
  /** In base64. */
  image: string;
  name: string;
}

/** The one argument of every agentd.* command. */
export interface Argument extends Partial<Place> {
  prompt?: string;
  diagnostics?: Diagnostic[];
  context?: (Place | PastedImage)[];
  session?: string;
  question?: string;
  choice?: string;
  prefix?: string;
  dismiss?: boolean;
  hunk?: Hunk["id"];
  model?: string;
  effort?: string;
  approval?: string;
  reset?: Switchable[];
  details?: boolean;
  name?: string;
  /** The number of a message of the user's. */
  message?: number;
  only?: "files" | "conversation";
  kind?: Kind;
  builtins?: boolean;
  focused?: boolean;
  isolated?: boolean;
  branch?: string;
  markers?: boolean;
  attempts?: number;
  models?: string[];
  in_turn?: boolean;
}

/** What a message starts. Empty stands for an ordinary run. */
export type Kind = "" | "plan" | "auto";

export type Switchable = "model" | "effort" | "approval";

/** What the user has chosen in place of the settings. */
export interface Switches extends Partial<Record<Switchable, string>> {
  /** Runs work in a copy of the workspace. */
  isolated?: boolean;
}

export interface Question {
  id: string;
  kind: string;
  title: string;
  reason?: string;
  details?: string;
  /** The details are a unified diff. */
  diff?: boolean;
  choices: string[];
  /** The user may answer in words of their own. */
  guidance?: boolean;
  /** The first words of the command to suggest, if the user may choose which are remembered. */
  prefix?: string;
  path?: string;
  line?: number;
}

/** A choice that needs a prompt, so only a plugin can offer it. */
export const guidance = "Give Guidance…";

/** The server does not know this one. It gets "Always Allow", with the words that the user typed. */
export const allowPrefix = "Always Allow Prefix…";

/** Nor this one, which is what guidance is called if the model itself asks. */
export const ownAnswer = "Type an Answer…";

/** The model's own question. Any message to the run answers it. */
export function isInquiry(question?: Question): boolean {
  return question?.kind === "inquiry";
}

export function choicesOf(question: Question): string[] {
  const inWords = isInquiry(question) ? ownAnswer : guidance;
  return [...question.choices, ...(question.guidance ? [inWords] : []), ...(question.prefix ? [allowPrefix] : [])];
}

/** Returns a choice as an argument for agentd.choose. The suggestion goes along only to be edited. */
export function answerOf({ id, prefix }: Question, choice: string): Argument {
  return { question: id, choice, prefix: choice === allowPrefix ? prefix : undefined };
}

/** A row of any kind can be drawn from the fields up to `detail`. Each of the rest belongs to one kind. */
export interface Row {
  kind: string;
  text: string;
  tone?: "faint" | "success" | "warning" | "error";
  icon?: string;
  remark?: string;
  detail?: string;
  about?: string[];
  /** The number of a prompt, to go back to or fork from. */
  message?: number;
  call?: Call;
  lines?: ReportLine[];
  ending?: Ending;
}

export interface Call {
  verb: string;
  state: "running" | "done" | "failed" | "skipped" | "unfinished";
  /** The row's text is a command. */
  command?: boolean;
  path?: string;
  line?: number;
  output?: string;
  diff?: string;
  added?: number;
  removed?: number;
  seconds?: number;
  /** The files whose unsaved text the command did not see. */
  unsaved?: string[];
}

export type TaskStatus = "pending" | "in_progress" | "done" | "skipped";

export interface ReportLine {
  text: string;
  /** The title of the section that it begins. */
  section?: string;
  label?: string;
  /** Its text is a command or output. */
  code?: boolean;
  status?: TaskStatus;
  depth?: number;
}

export interface Ending {
  stop: string;
  answer: string;
  /** Only of an autonomous run. */
  /** As Markdown. */
  report?: string;
  actions?: string[];
}

export interface Status {
  state: "idle" | "running" | "waiting";
  title: string;
  model?: string;
  effort?: string;
  approval?: string;
  /** Another process runs the session. */
  elsewhere?: boolean;
  /** The user's messages that the model has yet to read. */
  queued?: string[];
  /** How the last run ended. */
  outcome?: string;
  doing?: string;
  position?: string;
  step?: number;
  auto?: boolean;
  /** The run only investigates, to propose a plan. */
  planning?: boolean;
  /** A plan waits to be started. */
  proposed?: boolean;
  /** Why the model will be asked again. */
  retry?: string;
  question?: Question;
  /** The run waits its turn. */
  in_queue?: boolean;
  copy?: Copy;
  /** Such as "attempt 2 of 3". */
  attempt?: string;
}

/** The copy of the workspace that an isolated session works in. */
export interface Copy {
  state: "unchanged" | "unapplied" | "applied" | "conflict" | "discarded";
  text: string;
  /** Where its root really is. Rows name its files as if they were the workspace's. */
  path?: string;
  /** Those that fit now, the likeliest first. */
  actions?: string[];
}

/** The copy has work that the user's own files lack. */
export function isUnapplied(copy?: Copy): boolean {
  return copy?.state === "unapplied" || copy?.state === "conflict";
}

/** An entry of agentd/runs: a session that is running in any process, or whose copy has not been applied. */
export interface Summary {
  session: string;
  title: string;
  state: Status["state"] | "queued";
  /** Or how it ended. */
  doing: string;
  cost: string;
  question?: string;
  copy?: Copy;
  attempt?: string;
  elsewhere?: boolean;
  /** All but the title, as one line. */
  text: string;
}

/** The result of agentd.apply. */
export interface Applied {
  session: string;
  text: string;
  conflicts?: string[];
}

export interface Spending {
  input: number;
  output: number;
  /** Null if the model's price is unknown. */
  cost: number | null;
  estimated?: boolean;
  /** Empty if the cost is nothing or unknown. */
  money: string;
}

export interface Totals {
  session: Spending;
  run: Spending;
  context?: ContextUse;
}

/** How full the model's context is. */
export interface ContextUse {
  tokens: number;
  limit: number;
  percent: number;
  text: string;
}

export interface Task {
  title: string;
  status: TaskStatus;
  /** The status in words. */
  state: string;
  depth: number;
  remark?: string;
  check?: string;
  result?: string;
}

/** Without tasks there is no plan. */
export interface Plan {
  goal: string;
  progress: string;
  closed: number;
  /** An index in the tasks, or -1. */
  current: number;
  tasks?: Task[];
}

/** What is absent has not changed. */
export interface Patch {
  session: string;
  snapshot?: false;
  /** The rows replace all from this index on. */
  from?: number;
  rows?: Row[];
  /** More text for the last row. */
  append?: string;
  status?: Status;
  totals?: Totals;
  plan?: Plan;
}

export interface Snapshot {
  session: string;
  snapshot: true;
  workspace: string;
  rows?: Row[];
  status: Status;
  totals: Totals;
  plan?: Plan;
}

/** The result of agentd.status. */
export interface Standing {
  session: string;
  state: Status["state"] | "ended";
  outcome?: string;
}

/** An entry of agentd.sessions. */
export interface Session {
  id: string;
  title: string;
  updated: string;
  outcome: string;
}

/** An entry of agentd.commands. */
export interface Command {
  name: string;
  description: string;
  arguments?: string;
}

/** The result of agentd.slash. */
export interface SlashOutcome {
  /** Empty for a new conversation. */
  session: string;
  kind: Kind;
  switched: Switches;
  started?: boolean;
  text?: string;
  diff?: string;
  pick?: Pick;
  /** For the input box. */
  input?: string;
  exit?: boolean;
}

/** A list to choose from. The chosen item's line is the next command. */
export interface Pick {
  title: string;
  items: { label: string; detail?: string; line: string }[];
}

/** The result of agentd.rewind, agentd.redo and agentd.fork. */
export interface Revisited {
  session: string;
  /** The message that the conversation now ends before. */
  input?: string;
  text?: string;
}

export interface Provider {
  name: string;
  base_url: string;
  key_env: string;
  /** Of a service at which each user has an address of their own. */
  example_url?: string;
  /** A program that prints the key, for a service whose keys expire. */
  key_command?: string[];
}

/** An entry of agentd.models, with `details`. */
export interface Listing {
  name: string;
  /** Its price and context in words, as far as they are known. */
  caption: string;
}

/** The result of agentd.configure. */
export interface Configuration {
  provider: string;
  providers: Provider[];
  model: string;
  /** Empty for the model's own. */
  effort: string;
  efforts: string[];
  key_env: string;
  approval: string;
  auto_approval: string;
  switched: Switches;
  /** The user's own, which need not exist. */
  settings_file: string;
  approvals: string[];
  problem?: {
    kind: "no_model" | "settings";
    message: string;
    /** Where faulty settings are. */
    source?: "file" | "editor" | "environment";
    path?: string;
    line?: number;
  };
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
