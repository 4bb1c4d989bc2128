// Finds the agentd program.

import { accessSync, chmodSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { ConfigurationTarget, window, workspace } from "vscode";
import type { Problem } from "./problem";

export class Program {
  constructor(private readonly extensionPath: string) {}

  /**
   * Returns the full path of the program that the user named, else of the one in the
   * extension, else of the one on PATH. Nothing is looked up relative to the current
   * folder, where the workspace could supply the program.
   */
  find(): string | Problem {
    const setting = workspace.getConfiguration("agentd").inspect<unknown>("path")?.globalValue;
    const named = typeof setting === "string" ? setting.trim().replace(/^~(?=[/\\])/, homedir) : "";
    const name = named || "agentd";
    const bare = name === path.basename(name);
    const found =
      (named ? undefined : this.bundled()) ??
      (bare ? (process.env.PATH ?? "").split(path.delimiter).map((dir) => path.join(dir, name)) : [name])
        .flatMap((file) => (process.platform === "win32" ? [`${file}.exe`, file] : [file]))
        .find((file) => path.isAbsolute(file) && isExecutable(file));
    const problem = bare ? `The program "${name}" is not on PATH.` : `"${name}" is not the full path of a program.`;
    return found ?? { kind: "no_program", message: `${problem} Install agentd, or give its full path in the setting agentd.path.` };
  }

  private bundled(): string | undefined {
    const file = path.join(this.extensionPath, "bin", process.platform === "win32" ? "agentd.exe" : "agentd");
    try {
      if (!isExecutable(file)) {
        chmodSync(file, 0o755); // a package that was made on Windows has no modes
      }
      return file;
    } catch {
      return undefined;
    }
  }
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

export async function locateProgram(): Promise<void> {
  const [picked] = (await window.showOpenDialog({ title: "Where is the agentd program?", openLabel: "Use This Program" })) ?? [];
  if (picked) {
    await workspace.getConfiguration("agentd").update("path", picked.fsPath, ConfigurationTarget.Global);
  }
}
