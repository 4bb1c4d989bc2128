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

/** All that the panel shows beside the rows. */
export interface State {
  problem?: Problem;
  model?: string;
  approval?: string;
  recent: Session[];
  changes: ChangedFile[];
  session?: { id: string; status: Status; spent: Spending; plan?: Plan };
}

export type ToPage =
  /** The rows replace those from this index on. The ones before it stand if `keep` is set. */
  | { type: "update"; state: State; from: number; rows: Row[]; keep: boolean }
  | { type: "earlier"; from: number; rows: Row[] }
  | { type: "files"; query: string; files: Attachment[] }
  | { type: "found"; paths: string[] }
  | { type: "attach"; attachments: Attachment[] }
  | { type: "unsent"; prompt: string; context: Attachment[] }
  | { type: "focus" };

export type ToExtension =
  | { type: "ready" | "drawn" }
  | { type: "send"; prompt: string; context: Attachment[]; auto: boolean }
  | { type: "command"; name: string; argument?: Argument }
  | { type: "earlier"; before: number }
  | { type: "files"; query: string }
  /** Which of these are files of the workspace? */
  | { type: "find"; paths: string[] }
  | { type: "open"; path: string; line?: number }
  | { type: "browse"; url: string }
  | { type: "copy"; text: string };
