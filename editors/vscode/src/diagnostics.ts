// Tells the server which errors the editor's other language servers report.

import { type Diagnostic, DiagnosticSeverity, type Disposable, type Tab, TabInputText, Uri, commands, languages, window, workspace } from "vscode";
import { source } from "./inline";
import { extensionsFor } from "./language";
import type { Place } from "./protocol";
import { plain } from "./selection";

const mostErrors = 500;

/** A language server reports in several parts, such as syntax and then types. This long a pause is their end. */
const settled = 400;

type Reported = Place & { message: string; source?: string };

export class Diagnostics {
  /** The files that were asked about before an edit, and whether any diagnostics have come since. */
  private readonly editing = new Map<string, boolean>();
  /** The errors of files whose tab was only borrowed. Without them, an old error would seem new at each edit. */
  private readonly remembered = new Map<string, Reported[]>();

  register(): Disposable {
    return languages.onDidChangeDiagnostics(({ uris }) => {
      uris.map(String).filter((uri) => this.editing.has(uri)).forEach((uri) => this.editing.set(uri, true));
    });
  }

  readonly answer = async (params: { uri: string; wait: number }): Promise<Reported[]> => {
    const uri = Uri.parse(params.uri);
    const id = uri.toString();
    if (params.wait <= 0) {
      this.editing.set(id, false);
      return [...this.errors(id), ...(tabOf(id) ? [] : (this.remembered.get(id) ?? []))].slice(0, mostErrors);
    }
    const deadline = Date.now() + params.wait;
    const document = await workspace.openTextDocument(uri).then(undefined, () => undefined);
    const cared = document && (extensionsFor(document.languageId).length > 0 || languages.getDiagnostics(uri).some(isForeign));
    // Some servers, TypeScript's among them, check only what has a tab.
    const borrowed = cared && !tabOf(id);
    if (borrowed) {
      await commands.executeCommand("vscode.open", uri, { background: true, preserveFocus: true, preview: false });
    }
    if (cared) {
      await this.settle(id, deadline);
    }
    this.editing.delete(id);
    const errors = this.errors(id);
    const tab = borrowed && tabOf(id);
    if (tab && !tab.isDirty && !(tab.isActive && tab.group.tabs.length > 1)) {
      this.remembered.set(id, errors.filter((error) => error.uri === id));
      await window.tabGroups.close(tab, true);
    }
    return errors;
  };

  /** Waits until the file's diagnostics have come and nothing follows, or until the deadline. */
  private settle(id: string, deadline: number): Promise<void> {
    return new Promise((resolve) => {
      let timer: NodeJS.Timeout | undefined;
      const wait = () => {
        clearTimeout(timer);
        timer = setTimeout(() => {
          listener.dispose();
          resolve();
        }, Math.min(deadline - Date.now(), this.editing.get(id) ? settled : Infinity));
      };
      const listener = languages.onDidChangeDiagnostics(wait);
      wait();
    });
  }

  /** Those of this file come first, in case there are too many. */
  private errors(first: string): Reported[] {
    return languages
      .getDiagnostics()
      .filter(([uri]) => uri.scheme === "file")
      .sort(([a], [b]) => Number(b.toString() === first) - Number(a.toString() === first))
      .flatMap(([uri, all]) =>
        all
          .filter((found) => found.severity === DiagnosticSeverity.Error && isForeign(found))
          .map((found) => ({ uri: uri.toString(), range: plain(found.range), message: found.message, source: found.source })),
      )
      .slice(0, mostErrors);
  }
}

/** agentd's own questions and the findings of its review are no news to it, and say nothing of an edit. */
function isForeign(found: Diagnostic): boolean {
  return found.source !== source && found.source !== `${source} review`;
}

function tabOf(id: string): Tab | undefined {
  return window.tabGroups.all.flatMap((group) => group.tabs).find(({ input }) => input instanceof TabInputText && input.uri.toString() === id);
}
