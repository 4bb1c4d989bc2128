// The page's way to the extension.

import type { Attachment, ToExtension } from "../src/panel/messages";
import type { Argument } from "../src/protocol";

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

/** Returns a function that runs the command whose id is "agentd-vscode." and this name. */
export function command(name: string, argument?: Argument): () => void {
  return () => {
    host.postMessage({ type: "command", name, argument });
  };
}
