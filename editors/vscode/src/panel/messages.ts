// What the extension and the page in its panel say to each other.

import type { Problem } from "../problem";
import type { Argument, Place, Plan, Row, Session, Spending, Status } from "../protocol";

/** A file or a selection that goes with the next message. */
export interface Attachment extends Place {
  name: string;
  folder: string;
}

export interface ChangedFile extends Attachment {
  added: number;
  removed: number;
}

/** What the user has typed and attached. */
export interface Message {
  prompt: string;
  context: Attachment[];
  auto: boolean;
  /** The question that the message answers. Without one it answers none, whatever is open by then. */
  question?: string;
}

/** The model or the approval mode. */
export interface Setting {
  now: string;
  /** A switch that waits for the next run. */
  next?: string;
}

export interface InUse {
  model: Setting;
  approval: Setting;
  /** The mode that an autonomous run would start in. */
  autoApproval: Setting;
}

/** All that the panel shows beside the rows. */
export interface State {
  problem?: Problem;
  inUse?: InUse;
  recent: Session[];
  changes: ChangedFile[];
  /** The folder is named only if the window has several. */
  session?: { id: string; folder?: string; status: Status; spent: Spending; plan?: Plan };
}

export type ToPage =
  /** The rows replace those from this index on. The ones before it stand if `keep` is set. */
  | { type: "update"; state: State; from: number; rows: Row[]; keep: boolean }
  | { type: "earlier"; from: number; rows: Row[] }
  | { type: "files"; query: string; files: Attachment[] }
  | { type: "found"; paths: string[] }
  | { type: "attach"; attachments: Attachment[] }
  | { type: "unsent"; prompt: string; context: Attachment[] }
  | { type: "focus" | "comeBack" };

export type ToExtension =
  | { type: "ready" | "drawn" }
  | ({ type: "send" } & Message)
  /** With `comeBack`, the page wants the keyboard back afterwards. */
  | { type: "command"; name: string; argument?: Argument; comeBack: boolean }
  | { type: "earlier"; before: number }
  | { type: "files"; query: string }
  /** Which of these are files of the workspace? */
  | { type: "find"; paths: string[] }
  | { type: "open"; path: string; line?: number }
  | { type: "browse"; url: string }
  | { type: "copy"; text: string };
