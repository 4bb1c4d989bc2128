// Applies the agent's edits, and saves those that mix with no work of the user's.

import { CancellationTokenSource, Range, TabInputText, TabInputTextDiff, type TextDocument, TextEditorSelectionChangeKind, Uri, WorkspaceEdit, commands, window, workspace } from "vscode";
import { type ApplyWorkspaceEditParams, type ApplyWorkspaceEditResult, ResponseError, TextDocumentEdit, type WorkspaceMiddleware } from "vscode-languageclient/node";
import type { Server } from "./server";

/** With `exact`, the edit takes a change back, so no formatter may touch it. */
type Params = ApplyWorkspaceEditParams & { exact?: boolean };
type Result = ApplyWorkspaceEditResult & { saved?: number; writeFile?: boolean };

const readOnly = { applied: false, failureReason: "the document is read-only" };

export class Edits {
  /** The document whose edit has just been taken back. The server sees it change, and so tries once more. */
  private locked?: { document: TextDocument; version: number };

  constructor(private readonly server: Server) {}

  /** The server sends one file at a time. */
  readonly apply: WorkspaceMiddleware["handleApplyEdit"] = async (params: Params, next): Promise<Result | ResponseError> => {
    const { locked } = this;
    this.locked = undefined;
    const applyEdit = () => next(asGiven(params), new CancellationTokenSource().token);
    const [change] = params.edit.documentChanges ?? [];
    if (!TextDocumentEdit.is(change)) {
      return applyEdit();
    }
    const uri = Uri.parse(change.textDocument.uri).toString();
    const document = workspace.textDocuments.find((open) => open.uri.toString() === uri);
    // The library checks the version again just before it applies the edit, but it lets
    // through an edit of a document that has been closed.
    if (document?.version !== change.textDocument.version) {
      return { applied: false, failureReason: "the document has changed" };
    }
    if (document === locked?.document && document.version === locked.version) {
      return readOnly;
    }
    if (document.isDirty || document.isUntitled) {
      return applyEdit();
    }

    const saves = workspace.getConfiguration("agentd", document).get("autoSave") === true;
    // VS Code can leave its formatters out only for the document in front. It reloads any other by itself.
    if (params.exact && saves && !isInFront(document)) {
      return { applied: false, writeFile: true };
    }
    const { version } = document;
    const text = document.getText();
    const result = await applyEdit();
    // The edit is one version. Any more is the user's typing.
    if (result instanceof ResponseError || !result.applied || !(await diskHolds(document, text)) || document.version !== version + 1) {
      return result;
    }
    if (isLocked(document, text)) {
      await this.takeBack(document, text);
      return readOnly;
    }
    return saves ? { ...result, saved: await save(document, params.exact) } : result;
  };

  private async takeBack(document: TextDocument, text: string): Promise<void> {
    const edit = new WorkspaceEdit();
    edit.replace(document.uri, new Range(0, 0, document.lineCount, 0), text, { label: "agentd", needsConfirmation: false });
    await workspace.applyEdit(edit);
    this.locked = { document, version: document.version };
    // Once the server has answered anything, it has the old text again.
    await this.server.query("agentd.status");
  }
}

/**
 * VS Code shrinks an edit to the UTF-16 units that differ, which can split a character in two, as from 👍 to 👎.
 * It leaves one with an annotation as it is.
 */
function asGiven(params: Params): Params {
  const annotationId = "agentd";
  const documentChanges = params.edit.documentChanges?.map((change) =>
    TextDocumentEdit.is(change) ? { ...change, edits: change.edits.map((edit) => ({ ...edit, annotationId })) } : change,
  );
  return { ...params, edit: { documentChanges, changeAnnotations: { [annotationId]: { label: "agentd", needsConfirmation: false } } } };
}

/** VS Code lets an extension edit a read-only document. That never counts as unsaved, so the edit would be lost. */
function isLocked(edited: TextDocument, before: string): boolean {
  return !edited.isDirty && edited.getText() !== before;
}

/** A tab of several files does not count, since a command would save them all. */
function isInFront(document: TextDocument): boolean {
  const input = window.tabGroups.activeTabGroup.activeTab?.input;
  const showsOneFile = input instanceof TabInputText || input instanceof TabInputTextDiff;
  return showsOneFile && window.activeTextEditor?.document === document;
}

/** Returns the version that was saved, unless the user typed meanwhile: then not all in it is the agent's or a formatter's. */
async function save(document: TextDocument, asItIs = false): Promise<number | undefined> {
  let keystrokes = 0;
  const listener = window.onDidChangeTextEditorSelection((event) => {
    if (event.textEditor.document === document && event.kind === TextEditorSelectionChangeKind.Keyboard) {
      keystrokes++;
    }
  });
  try {
    if (asItIs && isInFront(document)) {
      await commands.executeCommand("workbench.action.files.saveWithoutFormatting");
    }
    if (document.isDirty) {
      await document.save();
    }
    return keystrokes > 0 || document.isDirty ? undefined : document.version;
  } finally {
    listener.dispose();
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
