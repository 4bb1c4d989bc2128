// Finds and opens the files that a model or a command's output refers to.

import * as path from "node:path";
import { FileType, Range, RelativePattern, TextEditorRevealType, Uri, window, workspace } from "vscode";
import { notify } from "../notify";
import { isUnapplied } from "../protocol";
import type { SessionView } from "../view";

/** A search that finds this many files may have missed a namesake. */
const mostFound = 5000;

/** Returns the files that these names mean in a session, for those that mean exactly one. */
export async function resolve(view: SessionView | undefined, names: string[]): Promise<Map<string, Uri>> {
  const files = new Map<string, Uri>();
  if (!view?.workspace) {
    return files;
  }
  await Promise.all(names.map(async (name) => {
    const file = await fileAt(view, name);
    if (file) {
      files.set(name, file);
    }
  }));

  const partial = names.filter((name) => !files.has(name) && isEndOfPath(name));
  const namesakes = await findNamesakes(copyOf(view) ?? view.workspace, partial);
  for (const name of partial) {
    const [only, other] = namesakes.filter((uri) => uri.path.endsWith(`/${path.posix.normalize(name)}`));
    if (only && !other) {
      files.set(name, only);
    }
  }
  return files;
}

/** Returns the root of a session's copy, for as long as the user's own files are not what the session talks about. */
function copyOf({ status: { copy } }: SessionView): string | undefined {
  return isUnapplied(copy) && copy?.path ? copy.path : undefined;
}

export function isInside(file: string, folder: string): boolean {
  return file.startsWith(path.join(folder, path.sep));
}

/** A model's text must not make the editor look outside the workspace. */
async function fileAt(view: SessionView, name: string): Promise<Uri | undefined> {
  const named = path.resolve(view.workspace, name);
  const copy = copyOf(view);
  const folders = [view.workspace, copy, ...(workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath)];
  if (!folders.some((folder) => folder && isInside(named, folder))) {
    return undefined;
  }
  const file = copy && isInside(named, view.workspace) ? path.join(copy, path.relative(view.workspace, named)) : named;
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

export async function openReference(view: SessionView | undefined, name: string, line?: number): Promise<void> {
  const uri = (await resolve(view, [name])).get(name);
  const copy = view && copyOf(view);
  if (!uri) {
    notify("info", `${name} is no longer in the ${copy ? "copy" : "workspace"}.`);
    return;
  }
  const selection = line ? new Range(line - 1, 0, line - 1, 0) : undefined;
  const editor = await window.showTextDocument(uri, { selection });
  editor.revealRange(editor.selection, TextEditorRevealType.InCenterIfOutsideViewport);
}
