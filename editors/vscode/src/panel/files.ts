// The files that can be attached to a message.

import * as path from "node:path";
import { FileType, type Range, TabInputText, Uri, window, workspace } from "vscode";
import { schemes } from "../client";
import { imageExtensions } from "../images";
import { codeEditor, plain } from "../selection";
import type { NamedPlace } from "./messages";

const mostOffered = 8;

export function attachment(uri: Uri, selection?: Range): NamedPlace {
  const folder = path.dirname(workspace.asRelativePath(uri));
  const whole = { uri: uri.toString(), name: path.posix.basename(uri.path), folder: folder === "." ? "" : folder };
  if (!selection || selection.isEmpty) {
    return whole;
  }
  const [first, last] = [selection.start.line + 1, selection.end.line + (selection.end.character > 0 ? 1 : 0)];
  return { ...whole, range: plain(selection), name: `${whole.name}:${first}${last > first ? `-${last}` : ""}` };
}

/** Returns what can be attached and has the query in its path: the selection, open files, and then the rest. */
export async function offerFiles(query: string): Promise<NamedPlace[]> {
  const editor = codeEditor();
  const open = window.tabGroups.all.flatMap(({ tabs }) => tabs).flatMap(({ input }) => (input instanceof TabInputText && schemes.includes(input.uri.scheme) ? [input.uri] : []));
  // A glob minds case, and gives some marks a meaning.
  const pattern = query.replace(/[^\w./-]/g, "*").replace(/\*+/g, "*").replace(/[a-z]/gi, (c) => `[${c.toLowerCase()}${c.toUpperCase()}]`);
  const found = await workspace.findFiles(query ? `{**/*${pattern}*,**/*${pattern}*/*}` : "**", "**/{node_modules,.git}/**", 200);
  const inName = (uri: Uri) => Number(path.posix.basename(uri.path).toLowerCase().includes(query.toLowerCase()));
  found.sort((a, b) => inName(b) - inName(a) || a.path.length - b.path.length);

  const all = [...(editor ? [attachment(editor.document.uri, editor.selection)] : []), ...[...open, ...found].map((uri) => attachment(uri))];
  const byPath = new Map(all.map((file) => [path.posix.join(file.folder, file.name).toLowerCase(), file]));
  return [...byPath].filter(([name]) => name.includes(query.toLowerCase())).slice(0, mostOffered).map(([, file]) => file);
}

export async function pickImages(): Promise<Uri[] | undefined> {
  return window.showOpenDialog({ title: "Attach images", openLabel: "Attach", canSelectMany: true, filters: { Images: imageExtensions } });
}

/** Returns the files among what was dropped. A remote window has a scheme of its own for those of this machine. */
export async function droppedFiles(addresses: string[]): Promise<Uri[]> {
  const files: Uri[] = [];
  for (const dropped of addresses.map((address) => Uri.parse(address))) {
    const uri = dropped.scheme === "vscode-remote" ? Uri.file(dropped.path) : dropped;
    if (uri.scheme === "untitled" || (uri.scheme === "file" && (await workspace.fs.stat(uri)).type & FileType.File)) {
      files.push(uri);
    }
  }
  return files;
}
