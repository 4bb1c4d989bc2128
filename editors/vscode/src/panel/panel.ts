// The conversation panel, on the extension's side. Its page is in ../../webview.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Disposable, type Memento, type Range, Uri, type Webview, type WebviewView, commands, env, window, workspace } from "vscode";
import { batched } from "../batched";
import type { Model } from "../model";
import { messageOf, notify } from "../notify";
import type { Pages } from "../pages";
import type { Command, Session } from "../protocol";
import { type Review, linesAdded, linesRemoved } from "../review";
import type { Runs } from "../runs";
import type { Server } from "../server";
import type { SessionView } from "../view";
import { count } from "../words";
import { attachment, droppedFiles, offerFiles } from "./files";
import type { Reply, State, ToExtension, ToPage } from "./messages";
import { NextRun } from "./next";
import { openReference, resolve } from "./places";
import { Sender } from "./sender";
import { Slash } from "./slash";

export const panelId = "agentd.conversation";

/** The page is sent this many rows at a time, however long the session is. */
const batch = 100;

/** Patches that come within this many milliseconds make one update. */
const frame = 50;

export class Panel {
  private view?: WebviewView;
  /** Messages wait here until the page has loaded. */
  private outbox: ToPage[] | undefined = [];
  /** Whose rows the page has. */
  private drawn?: SessionView;
  /** The next update waits until the page has drawn the last, so that none pile up. */
  private page: "idle" | "drawing" | "behind" = "idle";
  private readonly schedule = batched(this.update.bind(this), frame);
  private recent: Session[] = [];
  /** How many runs were going when the recent sessions were listed. */
  private running = 0;
  private revealing: Promise<unknown> = Promise.resolve();
  private appeared?: () => void;
  /** It lasts only while the panel shows the session that it came in. */
  private reply?: Reply & { session?: string };
  private readonly next: NextRun;
  private readonly sender: Sender;

  constructor(
    private readonly root: Uri,
    private readonly server: Server,
    private readonly runs: Runs,
    private readonly model: Model,
    private readonly review: Review,
    pages: Pages,
    memory: Memento,
  ) {
    this.next = new NextRun(runs, memory);
    this.sender = new Sender(server, runs, this.next, new Slash(server, runs, model, pages, this.next, this));
  }

  register(): Disposable {
    return Disposable.from(
      window.registerWebviewViewProvider(panelId, { resolveWebviewView: this.resolve.bind(this) }, { webviewOptions: { retainContextWhenHidden: true } }),
      ...[this.runs, this.model, this.review, this.next].map((source) => source.onChange(this.schedule)),
      this.runs.onStart(this.closeReply.bind(this)),
      this.next.register(),
      this.sender.register(),
    );
  }

  /** Waits until a panel that is on its way has appeared. */
  async isVisible(): Promise<boolean> {
    await this.revealing;
    return this.view?.visible === true;
  }

  /** Returns the session that is on screen. */
  async watched(): Promise<SessionView | undefined> {
    return (await this.isVisible()) ? this.runs.shown : undefined;
  }

  /** Brings the panel up for a run that has started, and leaves the keyboard where it is. */
  reveal(): void {
    if (!this.view?.visible && workspace.getConfiguration("agentd").get("revealPanel")) {
      this.revealing = Promise.race([new Promise<void>((done) => (this.appeared = done)), sleep(5000)]);
      void commands.executeCommand(`${panelId}.focus`, { preserveFocus: true });
    }
  }

  async focus(): Promise<void> {
    await commands.executeCommand(`${panelId}.focus`);
    this.post({ type: "focus" });
  }

  async attach(files: Uri[], selection?: Range): Promise<void> {
    if (files.length === 0) {
      notify("info", "Open a file first.");
      return;
    }
    this.post({ type: "attach", attachments: files.map((uri) => attachment(uri, selection)), addressee: this.sender.addressee });
    await this.focus();
  }

  showReply(command: string, text: string): void {
    this.reply = { command, text, session: this.runs.shown?.session };
    this.schedule();
  }

  /** Puts an earlier message in the input box. An empty one takes the last out again, unless it has been edited. */
  giveBack(message: string): void {
    this.post({ type: "giveBack", message, addressee: this.sender.addressee });
  }

  private closeReply(): void {
    this.reply = undefined;
    this.schedule();
  }

  private resolve(view: WebviewView): void {
    this.view = view;
    const dist = Uri.joinPath(this.root, "dist");
    view.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
    view.webview.html = html(view.webview, dist);
    view.webview.onDidReceiveMessage((message: ToExtension) => this.receive(message).catch((error: unknown) => notify("error", messageOf(error))));
    const changed = () => {
      if (view.visible) {
        this.appeared?.();
        void this.model.refresh();
      }
    };
    view.onDidChangeVisibility(changed);
    view.onDidDispose(() => {
      [this.view, this.outbox] = [undefined, []];
    });
    changed();
  }

  private async receive(message: ToExtension): Promise<void> {
    const shown = this.runs.shown;
    switch (message.type) {
      case "ready": {
        const waiting = this.outbox ?? [];
        [this.outbox, this.drawn, this.page] = [undefined, undefined, "idle"];
        await this.update();
        waiting.forEach(this.post.bind(this));
        break;
      }
      case "drawn":
        if (this.page === "behind") {
          this.schedule();
        }
        this.page = "idle";
        break;
      case "toggle":
        this.next.choose(this.next.kind === message.kind ? "" : message.kind);
        break;
      case "closeReply":
        this.closeReply();
        break;
      case "commands":
        this.post({ type: "commands", commands: (await this.server.query<Command[]>("agentd.commands", { builtins: true })) ?? [] });
        break;
      case "send": {
        this.closeReply();
        const unsent = await this.sender.send(message);
        if (unsent) {
          this.post({ ...unsent, type: "unsent" });
        }
        break;
      }
      case "command":
        await commands.executeCommand(`agentd-vscode.${message.name}`, message.argument);
        if (message.comeBack) {
          await commands.executeCommand(`${panelId}.focus`);
          this.post({ type: "comeBack" });
        }
        break;
      case "earlier": {
        const from = Math.max(0, message.before - batch);
        this.post({ type: "earlier", from, rows: shown?.rows.slice(from, message.before) ?? [] });
        break;
      }
      case "files":
        this.post({ ...message, files: await offerFiles(message.query) });
        break;
      case "find": {
        // The page asks again only once it has an answer.
        const files = await resolve(shown, message.paths).catch(() => new Map<string, Uri>());
        this.post({ type: "found", paths: [...files.keys()] });
        break;
      }
      case "open":
        await openReference(shown, message.path, message.line);
        break;
      case "dropped": {
        const files = await droppedFiles(message.uris);
        if (files.length > 0) {
          await this.attach(files);
        } else {
          notify("info", "Only files can be attached.");
        }
        break;
      }
      case "refused":
        notify("error", message.reason);
        break;
      case "browse":
        // VS Code asks before it opens a site that the user has not trusted.
        if (/^https?:\/\//i.test(message.url)) {
          await env.openExternal(Uri.parse(message.url));
        }
        break;
      case "copy":
        await env.clipboard.writeText(message.text);
        break;
    }
  }

  private async update(): Promise<void> {
    const { view } = this;
    const open = this.runs.questions.length;
    if (view) {
      view.badge = { value: open, tooltip: count(open, "open question") }; // undefined would not clear it
    }
    if (!view?.visible || this.outbox) {
      return;
    }
    if (this.page !== "idle") {
      this.page = "behind";
      return;
    }
    this.page = "drawing";
    // Not for each patch of a run that goes on out of sight.
    const { length } = this.runs.running;
    if (!this.runs.shown && (this.drawn || length === 0 || length !== this.running)) {
      this.running = length;
      this.recent = (await this.server.query<Session[]>("agentd.sessions"))?.slice(0, 4) ?? [];
    }
    const { shown } = this.runs;
    if (this.reply?.session !== shown?.session) {
      this.reply = undefined;
    }
    const rows = shown?.rows ?? [];
    const sameSession = shown?.session === this.drawn?.session;
    const unchanged = sameSession ? (shown?.unchanged ?? 0) : 0;
    const from = Math.max(unchanged, rows.length - batch);
    const keep = sameSession && from === unchanged;
    this.post({ type: "update", state: this.state(), from, rows: rows.slice(from), keep, append: keep ? shown?.appended : undefined });
    this.drawn = shown;
    shown?.markSeen();
  }

  private state(): State {
    const { shown, listed } = this.runs;
    const several = (workspace.workspaceFolders?.length ?? 0) > 1;
    const folder = shown && several ? workspace.getWorkspaceFolder(Uri.file(shown.workspace))?.name : undefined;
    return {
      problem: this.model.problem,
      inUse: this.model.inUse(shown),
      kind: this.next.kind,
      reply: this.reply,
      addressee: this.sender.addressee,
      recent: this.recent.filter(({ id }) => !listed.some(({ session }) => session === id)),
      runs: listed,
      changes: this.review.all.map(({ uri, hunks }) => ({
        ...attachment(Uri.parse(uri)),
        added: hunks.reduce((n, hunk) => n + linesAdded(hunk), 0),
        removed: hunks.reduce((n, hunk) => n + linesRemoved(hunk).length, 0),
      })),
      session: shown && { id: shown.session, folder, status: shown.status, spent: shown.totals.session, context: shown.totals.context, plan: shown.plan },
    };
  }

  private post(message: ToPage): void {
    if (this.outbox) {
      this.outbox.push(message);
    } else {
      void this.view?.webview.postMessage(message);
    }
  }
}

/** The policy lets the page load its own script, style and font, and show a pasted image. It can fetch nothing else. */
function html(webview: Webview, dist: Uri): string {
  const nonce = randomUUID();
  const address = (name: string) => webview.asWebviewUri(Uri.joinPath(dist, name)).toString();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; img-src data:; base-uri 'none'; form-action 'none'`;
  return `<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="stylesheet" href="${address("panel.css")}">
<body><script nonce="${nonce}" src="${address("panel.js")}"></script></body>
</html>`;
}
