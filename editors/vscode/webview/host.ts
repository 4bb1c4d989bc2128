// The page's way to the extension.

import type { Attachment, ToExtension } from "../src/panel/messages";
import type { Argument } from "../src/protocol";
import { leaveByKeys } from "./focus";

/** What the user has not sent yet. It outlasts a reload of the window. */
export interface Draft {
  prompt: string;
  context: Attachment[];
}

declare function acquireVsCodeApi(): {
  postMessage(message: ToExtension): void;
  getState(): Draft | undefined;
  setState(draft: Draft): void;
};

export const host = acquireVsCodeApi();

/** These open a list, after which VS Code gives the keyboard to the code. So does the box for a prefix. */
const withList = ["switchModel", "switchEffort", "switchApproval", "sessions", "rewind"];

/** Returns a function that runs the command whose id is "agentd-vscode." and this name. */
export function command(name: string, argument?: Argument): () => void {
  return () => {
    const asks = withList.includes(name) || argument?.prefix !== undefined;
    host.postMessage({ type: "command", name, argument, comeBack: asks && leaveByKeys() });
  };
}
