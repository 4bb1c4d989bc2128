// Finds and opens the files that a model or a command's output refers to.

import * as path from "node:path";
import { FileType, Range, RelativePattern, TextEditorRevealType, Uri, window, workspace } from "vscode";
import { notify } from "../notify";

/** A search that finds this many files may have missed a namesake. */
const mostFound = 5000;

/** Returns the files that these names mean in a session's folder, for those that mean exactly one. */
export async function resolve(base: string, names: string[]): Promise<Map<string, Uri>> {
  const files = new Map<string, Uri>();
  if (!base) {
    return files;
  }
  await Promise.all(names.map(async (name) => {
    const file = await fileAt(base, name);
    if (file) {
      files.set(name, file);
    }
  }));

  const partial = names.filter((name) => !files.has(name) && isEndOfPath(name));
  const namesakes = await findNamesakes(base, partial);
  for (const name of partial) {
    const [only, other] = namesakes.filter((uri) => uri.path.endsWith(`/${path.posix.normalize(name)}`));
    if (only && !other) {
      files.set(name, only);
    }
  }
  return files;
}

/** A model's text must not make the editor look outside the workspace. */
async function fileAt(base: string, name: string): Promise<Uri | undefined> {
  const file = path.resolve(base, name);
  const inside = (folder: string) => file.startsWith(path.join(folder, path.sep));
  if (![base, ...(workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath)].some(inside)) {
    return undefined;
  }
  return workspace.fs.stat(Uri.file(file)).then(({ type }) => (type & FileType.File ? Uri.file(file) : undefined), () => undefined);
}

/** The last part must have an extension, and no mark that means something in a glob. */
function isEndOfPath(name: string): boolean {
  return !path.isAbsolute(name) && /^[\p{L}\p{N}_.+@-]+\.[\p{L}\p{N}]+$/u.test(path.posix.basename(name));
}

/** One search serves all the names, since each search is a process that walks the folder. */
async function findNamesakes(base: string, names: string[]): Promise<Uri[]> {
  if (names.length === 0) {
    return [];
  }
  const lastParts = new Set(names.map((name) => path.posix.basename(name)));
  const pattern = new RelativePattern(Uri.file(base), `**/{${[...lastParts].join(",")}}`);
  const found = await workspace.findFiles(pattern, "**/{node_modules,.git,.venv}/**", mostFound);
  return found.length < mostFound ? found : [];
}

export async function openReference(base: string, name: string, line?: number): Promise<void> {
  const uri = (await resolve(base, [name])).get(name);
  if (!uri) {
    notify("info", `${name} is no longer in the workspace.`);
    return;
  }
  const selection = line ? new Range(line - 1, 0, line - 1, 0) : undefined;
  const editor = await window.showTextDocument(uri, { selection });
  editor.revealRange(editor.selection, TextEditorRevealType.InCenterIfOutsideViewport);
}
