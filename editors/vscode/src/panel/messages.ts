// What the extension and the page in its panel say to each other.

import type { Problem } from "../problem";
import type { Argument, Command, ContextUse, Kind, PastedImage, Place, Plan, Row, Session, Spending, Status, Summary } from "../protocol";

/** A file or a selection. */
export interface NamedPlace extends Place {
  name: string;
  folder: string;
}

/** What goes with the next message. */
export type Attachment = NamedPlace | PastedImage;

export interface ChangedFile extends NamedPlace {
  added: number;
  removed: number;
}

/** What the user has typed and attached. */
export interface Message {
  prompt: string;
  context: Attachment[];
  /** The session that the user typed it for, whatever the panel has turned to since. Empty for a new one. */
  session: string;
  /** The question that the message answers. Without one it answers none, whatever is open by then. */
  question?: string;
}

/** The session that the input box writes to. Each has a draft of its own. */
export interface Addressee {
  /** Empty for a new one. */
  session: string;
  /** The session that it carries on from, and whose draft it takes over. */
  continues?: string;
}

/** The model, its effort or the approval mode. */
export interface Setting {
  now: string;
  /** A switch that waits for the next run. */
  next?: string;
}

export interface InUse {
  model: Setting;
  effort: Setting;
  approval: Setting;
  /** The mode that an autonomous run would start in. */
  autoApproval: Setting;
  /** The next run works in a copy of the workspace. */
  isolated: boolean;
}

/** What a slash command had to say. It is no part of the conversation. */
export interface Reply {
  command: string;
  text: string;
}

/** All that the panel shows beside the rows. */
export interface State {
  problem?: Problem;
  inUse?: InUse;
  /** What the next message starts. */
  kind: Kind;
  reply?: Reply;
  addressee: Addressee;
  recent: Session[];
  runs: Summary[];
  changes: ChangedFile[];
  /** The folder is named only if the window has several. */
  session?: { id: string; folder?: string; status: Status; spent: Spending; context?: ContextUse; plan?: Plan };
}

export type ToPage =
  /** The rows replace those from this index on. The ones before it stand if `keep` is set, and the last of those grows by `append`. */
  | { type: "update"; state: State; from: number; rows: Row[]; keep: boolean; append?: string }
  | { type: "earlier"; from: number; rows: Row[] }
  | { type: "files"; query: string; files: NamedPlace[] }
  | { type: "commands"; commands: Command[] }
  /** An earlier message, to be edited. Empty takes the last such one away again. */
  | { type: "giveBack"; message: string; addressee: Addressee }
  | { type: "found"; paths: string[] }
  | { type: "attach"; attachments: Attachment[]; addressee: Addressee }
  | ({ type: "unsent" } & Message)
  | { type: "focus" | "comeBack" };

export type ToExtension =
  | { type: "ready" | "drawn" | "commands" | "closeReply" }
  | { type: "toggle"; kind: Kind }
  | ({ type: "send" } & Message)
  /** With `comeBack`, the page wants the keyboard back afterwards. */
  | { type: "command"; name: string; argument?: Argument; comeBack: boolean }
  | { type: "earlier"; before: number }
  | { type: "files"; query: string }
  /** Which of these are files of the workspace? */
  | { type: "find"; paths: string[] }
  | { type: "open"; path: string; line?: number }
  /** Files from the Explorer, by the addresses that the window has for them. */
  | { type: "dropped"; uris: string[] }
  /** Something was pasted or dropped that cannot be attached. */
  | { type: "refused"; reason: string }
  | { type: "browse"; url: string }
  | { type: "copy"; text: string };
