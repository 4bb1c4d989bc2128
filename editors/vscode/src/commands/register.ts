// The palette's commands. Their ids start with "agentd-vscode.", since the language
// client registers every "agentd." command that the server has, now or later.

import { Disposable, commands } from "vscode";

/** Commands by the ends of their ids. */
export type Handlers = Record<string, (...args: never[]) => unknown>;

export function register(handlers: Handlers): Disposable {
  return Disposable.from(...Object.entries(handlers).map(([name, handler]) => commands.registerCommand(`agentd-vscode.${name}`, handler)));
}
