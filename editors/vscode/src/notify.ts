// The extension's own notifications.

import { commands, window } from "vscode";
import { MessageType } from "vscode-languageclient/node";
import type { Remedies } from "./problem";
import type { Argument } from "./protocol";
import { inert, oneLine } from "./text";

/** What each button of a notification does, by its title. */
export type Buttons = Record<string, () => unknown>;

export const show = { info: window.showInformationMessage, warning: window.showWarningMessage, error: window.showErrorMessage };

/** Shows plain text, and returns at once: a notification may never be closed. */
export function notify(level: keyof typeof show, message: string, buttons: Buttons = {}): void {
  void show[level](`agentd: ${inert(oneLine(message))}`, ...Object.keys(buttons)).then((title) => title && buttons[title]?.());
}

export function levelOf(type: MessageType): keyof typeof show {
  return type === MessageType.Error ? "error" : type === MessageType.Warning ? "warning" : "info";
}

export function commandButtons(names: Remedies, argument?: Argument): Buttons {
  return Object.fromEntries(Object.entries(names).map(([title, name]) => [title, () => commands.executeCommand(`agentd-vscode.${name}`, argument)]));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
