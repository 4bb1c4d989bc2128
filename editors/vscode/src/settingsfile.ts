// Opens the place where agentd's settings can be mended.

import { Uri, commands, window, workspace } from "vscode";
import type { Configuration } from "./protocol";

/** Opens the file that a problem names, VS Code's setting if it names none, and without a problem the user's file. */
export async function openSettingsFile({ settings_file: own, problem }: Configuration): Promise<void> {
  const files = [Uri.file(own), ...(workspace.workspaceFolders ?? []).map(({ uri }) => Uri.joinPath(uri, ".agentd.toml"))];
  const file = problem?.kind === "settings" ? files.find(({ fsPath }) => problem.message.includes(fsPath)) : files[0];
  if (!file) {
    await commands.executeCommand("workbench.action.openSettings", "agentd.settings");
    return;
  }
  const exists = await workspace.fs.stat(file).then(() => true, () => false);
  await window.showTextDocument(exists ? file : file.with({ scheme: "untitled" }));
}
