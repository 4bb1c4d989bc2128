// Pages: read-only documents for text that is too long for a notification.
//
// Their language is coloured like Markdown but is not Markdown, so VS Code offers no
// preview, which would load the images that a model names.

import { Disposable, EventEmitter, TabInputText, Uri, ViewColumn, window, workspace } from "vscode";
import { visible } from "./text";

const scheme = "agentd";

export class Pages {
  private readonly contents = new Map<string, string>();
  private readonly changed = new EventEmitter<Uri>();

  register(): Disposable {
    return Disposable.from(
      workspace.registerTextDocumentContentProvider(scheme, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: (uri) => this.contents.get(uri.toString()) ?? 'This page is gone. "agentd: Show Transcript" has its text.',
      }),
      workspace.onDidCloseTextDocument(({ uri }) => this.contents.delete(uri.toString())),
    );
  }

  /** Shows a page beside the active editor. The same title and id name the same page. */
  async show(title: string, id: string, content: string, takeFocus = false): Promise<Uri> {
    return this.open(Uri.from({ scheme, path: `/${title}.agentd`, query: id }), content, takeFocus);
  }

  /** Shows a unified diff in the same way. */
  async showDiff(diff: string): Promise<void> {
    await this.open(Uri.from({ scheme, path: "/Changes.diff" }), diff, false);
  }

  private async open(uri: Uri, content: string, takeFocus: boolean): Promise<Uri> {
    this.contents.set(uri.toString(), visible(content));
    this.changed.fire(uri);
    const reading = window.activeTextEditor?.document.uri.scheme === scheme;
    await window.showTextDocument(uri, { viewColumn: reading ? ViewColumn.Active : ViewColumn.Beside, preserveFocus: !takeFocus, preview: true });
    return uri;
  }

  async close(uri: Uri): Promise<void> {
    const tabs = window.tabGroups.all.flatMap((group) => group.tabs);
    await window.tabGroups.close(tabs.filter(({ input }) => input instanceof TabInputText && input.uri.toString() === uri.toString()), true);
  }
}
