// Answers the server from the editor's other language servers: definitions, references and a rename.

import { type Location, type LocationLink, Position, Uri, type WorkspaceEdit, commands, extensions, workspace } from "vscode";
import type { Position as PlainPosition, TextEdit } from "vscode-languageclient/node";
import type { Place } from "./protocol";
import { plain } from "./selection";

interface Target {
  uri: string;
  position: PlainPosition;
}

export async function locations({ kind, ...target }: Target & { kind: string }): Promise<Place[]> {
  const found = await provide<(Location | LocationLink)[]>(kind === "references" ? "Reference" : "Definition", target);
  return (found ?? []).map((at) =>
    "uri" in at ? { uri: at.uri.toString(), range: plain(at.range) } : { uri: at.targetUri.toString(), range: plain(at.targetSelectionRange ?? at.targetRange) },
  );
}

/** Works the rename out. The server applies it. */
export async function rename({ newName, ...target }: Target & { newName: string }): Promise<{ changes: Record<string, TextEdit[]> }> {
  const entries = (await provide<WorkspaceEdit>("DocumentRename", target, newName))?.entries() ?? [];
  if (entries.length === 0) {
    throw new Error("no language server of the editor's can rename what is at that place");
  }
  return { changes: Object.fromEntries(entries.map(([uri, edits]) => [uri.toString(), edits.map(({ range, newText }) => ({ range: plain(range), newText }))])) };
}

async function provide<Answer>(provider: string, { uri, position }: Target, ...more: string[]): Promise<Answer | undefined> {
  const document = await workspace.openTextDocument(Uri.parse(uri));
  await Promise.allSettled(extensionsFor(document.languageId).map((extension) => Promise.resolve<unknown>(extension.activate())));
  const answer = await commands.executeCommand<Answer | undefined>(`vscode.execute${provider}Provider`, document.uri, new Position(position.line, position.character), ...more);
  if (Array.isArray(answer) && answer.length === 0 && extensionsFor(document.languageId).length === 0) {
    throw new Error(`the editor has no language server for ${document.languageId}`);
  }
  return answer;
}

interface Manifest {
  main?: string;
  activationEvents?: string[];
  contributes?: { languages?: { id: string }[] };
}

/** Returns the extensions that run code for a language. VS Code does not say which have a server. */
export function extensionsFor(language: string) {
  return extensions.all.filter(({ packageJSON }) => {
    const { main, activationEvents, contributes } = packageJSON as Manifest;
    return main !== undefined && language !== "plaintext" && ((activationEvents?.includes(`onLanguage:${language}`) ?? false) || contributes?.languages?.some(({ id }) => id === language));
  });
}
