// What a command from the palette is about.

import { type Range, type TextEditor, languages, window } from "vscode";
import { schemes } from "./client";
import type { Argument } from "./protocol";

/** Returns the active editor, or the code beside it while the user reads a page. */
export function codeEditor(): TextEditor | undefined {
  return [window.activeTextEditor, ...window.visibleTextEditors].find((editor) => editor && schemes.includes(editor.document.uri.scheme));
}

/** Returns the selection, and the problems on its lines. */
export function selectionOf({ document, selection }: TextEditor): Argument {
  const lines = document.lineAt(selection.start).range.union(document.lineAt(selection.end).range);
  const diagnostics = languages
    .getDiagnostics(document.uri)
    .filter(({ range }) => range.intersection(lines))
    .map(({ range, message, source }) => ({ range: plain(range), message, source }));
  return { uri: document.uri.toString(), range: plain(selection), diagnostics };
}

export function plain({ start, end }: Range) {
  return { start: { line: start.line, character: start.character }, end: { line: end.line, character: end.character } };
}
