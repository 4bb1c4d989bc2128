// Opens the place where agentd's settings can be mended.

import { Range, Uri, commands, window, workspace } from "vscode";
import { notify } from "./notify";
import type { Configuration } from "./protocol";

/** Opens the place of the fault, and without one the user's own file. */
export async function openSettingsFile({ settings_file: own, problem }: Configuration): Promise<void> {
  if (problem?.source === "editor") {
    await openEditorSetting();
    return;
  }
  if (problem?.source === "environment") {
    notify("info", "The fault is in a variable of VS Code's environment. Change it there, and start VS Code again.");
    return;
  }
  const file = Uri.file(problem?.path ?? own);
  const exists = await workspace.fs.stat(file).then(() => true, () => false);
  const line = (problem?.line ?? 1) - 1;
  await window.showTextDocument(exists ? file : file.with({ scheme: "untitled" }), { selection: new Range(line, 0, line, 0) });
}

export async function openEditorSetting(): Promise<void> {
  await commands.executeCommand("workbench.action.openSettings", "agentd.settings");
}
