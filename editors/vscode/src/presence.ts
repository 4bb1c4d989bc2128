// Tells the server whether the user is at this window. If not, it calls them back with a desktop notification.

import { Disposable, window } from "vscode";
import type { Server } from "./server";

export function reportFocus(server: Server): Disposable {
  let { focused } = window.state;
  const report = () => void server.query("agentd.focus", { focused });
  return Disposable.from(
    server.onLaunched(report),
    window.onDidChangeWindowState((state) => {
      // The state also changes when the user pauses.
      if (state.focused !== focused) {
        focused = state.focused;
        report();
      }
    }),
  );
}
