// The agent's changes that wait for review: where they are, and the way from one to the next.

import { Disposable, EventEmitter, Range, type TextEditor, TextEditorRevealType, Uri, commands, window, workspace } from "vscode";
import { notify } from "./notify";
import type { FileHunks, Hunk } from "./protocol";
import type { Server } from "./server";

/** Of the left side of a diff. Its query is the file's URI. */
const scheme = "agentd-original";

export class Review {
  private readonly files = new Map<string, Hunk[]>();
  private readonly changed = new EventEmitter<void>();
  private readonly outdated = new EventEmitter<Uri>();

  readonly onChange = this.changed.event;

  constructor(private readonly server: Server) {}

  get all(): FileHunks[] {
    return [...this.files].map(([uri, hunks]) => ({ uri, hunks })).sort((a, b) => a.uri.localeCompare(b.uri));
  }

  hunksOf(uri: Uri): Hunk[] {
    return this.files.get(uri.toString()) ?? [];
  }

  register(): Disposable {
    return Disposable.from(
      this.server.onClient((client) => client.onNotification("agentd/review", this.update.bind(this))),
      this.server.onEnded(() => {
        this.all.forEach(({ uri }) => this.update({ uri, hunks: [] }));
      }),
      // The daemon may have some from before this window.
      this.server.onLaunched(() => this.fetch()),
      workspace.registerTextDocumentContentProvider(scheme, {
        onDidChange: this.outdated.event,
        provideTextDocumentContent: async ({ query }) =>
          (await this.server.query<{ text: string }>("agentd.original", { uri: query }))?.text ?? (await workspace.openTextDocument(Uri.parse(query))).getText(),
      }),
      // What the user types belongs to both sides.
      workspace.onDidChangeTextDocument(({ document }) => {
        if (this.files.has(document.uri.toString())) {
          this.outdated.fire(originalOf(document.uri));
        }
      }),
    );
  }

  /** With a session, this brings in its changes even if it ran in a terminal, or before a restart. */
  async fetch(session?: string): Promise<void> {
    (await this.server.query<{ files: FileHunks[] }>("agentd.review", { session }))?.files.forEach(this.update.bind(this));
  }

  /** Goes to the next hunk after the cursor, or the one before it, from file to file and round. */
  async jump(direction: 1 | -1): Promise<void> {
    const editor = window.activeTextEditor;
    const [here, line] = [editor?.document.uri.toString() ?? "", editor?.selection.active.line ?? 0];
    const places = this.all.flatMap(({ uri, hunks }) => hunks.map(({ range }) => ({ uri, line: range.start.line })));
    if (direction < 0) {
      places.reverse();
    }
    const place = places.find((p) => direction * (p.uri.localeCompare(here) || Math.min(p.line, (editor?.document.lineCount ?? 1) - 1) - line) > 0) ?? places[0];
    if (!place) {
      notify("info", "No change waits for review.");
    } else if (await exists(Uri.parse(place.uri))) {
      const selection = new Range(place.line, 0, place.line, 0);
      (await window.showTextDocument(Uri.parse(place.uri), { selection })).revealRange(selection, TextEditorRevealType.InCenterIfOutsideViewport);
    } else {
      await this.showDiff(Uri.parse(place.uri));
    }
  }

  /** Opens VS Code's diff view on one file, or on all. */
  async showDiff(file?: Uri): Promise<void> {
    const files = file ? [file] : this.all.map(({ uri }) => Uri.parse(uri));
    const sides = await Promise.all(files.map(async (uri) => [uri, originalOf(uri), (await exists(uri)) ? uri : undefined] as const));
    const [first] = sides;
    if (!first) {
      notify("info", "No change waits for review.");
    } else if (sides.length === 1 && first[2]) {
      await commands.executeCommand("vscode.diff", first[1], first[2], `${workspace.asRelativePath(first[2])} (the agent's changes)`);
    } else {
      await commands.executeCommand("vscode.changes", "The agent's changes", sides);
    }
  }

  /** Returns the hunk that the cursor is in. */
  hunkAt({ document, selection }: TextEditor): Hunk | undefined {
    const { line } = selection.active;
    return this.hunksOf(document.uri).find(({ range: { start, end } }) => Math.min(start.line, document.lineCount - 1) <= line && line <= lastLine({ start, end }));
  }

  private update({ uri, hunks }: FileHunks): void {
    const file = Uri.parse(uri); // the server spells a URI its own way
    if (hunks.length > 0) {
      this.files.set(file.toString(), hunks);
    } else {
      this.files.delete(file.toString());
    }
    this.outdated.fire(originalOf(file));
    this.changed.fire();
  }
}

/** Returns the last line that a hunk is shown on. A deletion is shown on the line after it. */
export function lastLine({ start, end }: Hunk["range"]): number {
  return end.character > 0 ? end.line : Math.max(start.line, end.line - 1);
}

export function linesAdded({ range }: Hunk): number {
  return range.end.line - range.start.line + (range.end.character > range.start.character ? 1 : 0);
}

export function linesRemoved({ removed }: Hunk): string[] {
  return removed === "" ? [] : removed.replace(/\r?\n$/, "").split(/\r?\n/);
}

function originalOf(uri: Uri): Uri {
  return Uri.from({ scheme, path: uri.path, query: uri.toString() });
}

async function exists(uri: Uri): Promise<boolean> {
  return workspace.fs.stat(uri).then(() => true, () => false);
}
