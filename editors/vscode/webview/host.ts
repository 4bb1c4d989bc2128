// The page's way to the extension.

import type { Attachment, ToExtension } from "../src/panel/messages";
import type { Argument } from "../src/protocol";
import { leaveByKeys } from "./focus";

/** What the user has not sent yet. */
export interface Draft {
  prompt: string;
  context: Attachment[];
}

/** What outlasts a reload of the window: the draft in the box, and those of other sessions. */
export interface Stored extends Draft {
  parked?: [session: string, draft: Draft][];
}

declare function acquireVsCodeApi(): {
  postMessage(message: ToExtension): void;
  getState(): Stored | undefined;
  setState(state: Stored): void;
};

export const host = acquireVsCodeApi();

/** These open a list, after which VS Code gives the keyboard to the code. So do a dialog and the box for a prefix. */
const withList = ["switchModel", "switchEffort", "switchApproval", "sessions", "rewind", "discard"];

/** Returns a function that runs the command whose id is "agentd-vscode." and this name. */
export function command(name: string, argument?: Argument): () => void {
  return () => {
    const asks = withList.includes(name) || argument?.prefix !== undefined;
    host.postMessage({ type: "command", name, argument, comeBack: asks && leaveByKeys() });
  };
}
