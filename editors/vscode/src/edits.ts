// Applies the agent's edits, and saves those that mix with no work of the user's.

import { CancellationTokenSource, Range, type TextDocument, Uri, WorkspaceEdit, workspace } from "vscode";
import { ResponseError, TextDocumentEdit, type WorkspaceMiddleware } from "vscode-languageclient/node";
import type { Server } from "./server";

const readOnly = { applied: false, failureReason: "the document is read-only" };

export class Edits {
  /** The document whose edit has just been taken back. The server sees it change, and so tries once more. */
  private locked?: { document: TextDocument; version: number };

  constructor(private readonly server: Server) {}

  readonly apply: WorkspaceMiddleware["handleApplyEdit"] = async (params, next) => {
    const { locked } = this;
    this.locked = undefined;
    const clean: { document: TextDocument; version: number; text: string }[] = [];
    for (const { textDocument } of params.edit.documentChanges?.filter((change) => TextDocumentEdit.is(change)) ?? []) {
      const uri = Uri.parse(textDocument.uri).toString();
      const document = workspace.textDocuments.find((open) => open.uri.toString() === uri);
      // The library checks the version again just before it applies the edit, but it lets
      // through an edit of a document that has been closed.
      if (textDocument.version !== null && textDocument.version !== document?.version) {
        return { applied: false, failureReason: "the document has changed" };
      }
      if (document && document === locked?.document && document.version === locked.version) {
        return readOnly;
      }
      if (document && !document.isDirty && !document.isUntitled) {
        clean.push({ document, version: document.version, text: document.getText() });
      }
    }

    const result = await next(params, new CancellationTokenSource().token);
    for (const { document, version, text } of result instanceof ResponseError || !result.applied ? [] : clean) {
      // The edit is one version. Any more is the user's typing.
      if (!(await diskHolds(document, text)) || document.version !== version + 1) {
        continue;
      }
      // VS Code lets an extension edit a read-only document. That never counts as unsaved, so the edit would be lost.
      if (!document.isDirty && document.getText() !== text) {
        await this.takeBack(document, text);
        return readOnly;
      }
      if (workspace.getConfiguration("agentd", document).get("autoSave")) {
        await document.save();
      }
    }
    return result;
  };

  private async takeBack(document: TextDocument, text: string): Promise<void> {
    const edit = new WorkspaceEdit();
    edit.replace(document.uri, new Range(0, 0, document.lineCount, 0), text);
    await workspace.applyEdit(edit);
    this.locked = { document, version: document.version };
    // Once the server has answered anything, it has the old text again.
    await this.server.query("agentd.status");
  }
}

/** VS Code's own check on saving misses a change that keeps the size, and can be turned off. */
async function diskHolds({ uri, encoding }: TextDocument, text: string): Promise<boolean> {
  const lines = (content: string) => content.replace(/\r\n?/g, "\n");
  try {
    return lines(await workspace.decode(await workspace.fs.readFile(uri), { encoding })) === lines(text);
  } catch {
    return false;
  }
}
