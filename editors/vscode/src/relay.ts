// Brings what the server says to the user once: in the panel if that is on screen, else in a notification or a page.

import { Disposable, commands } from "vscode";
import type { MessageActionItem, ShowMessageParams, ShowMessageRequestParams } from "vscode-languageclient/node";
import { showEnding, showIsolatedEnding } from "./ending";
import type { Model } from "./model";
import { type Buttons, commandButtons, levelOf, notify, show } from "./notify";
import type { Pages } from "./pages";
import type { Panel } from "./panel/panel";
import { openSettings } from "./problem";
import type { Row } from "./protocol";
import type { RowChange, Runs } from "./runs";
import { fence, inert } from "./text";
import { Unsaved } from "./unsaved";
import { joined } from "./words";

export class Relay {
  private readonly unsaved = new Unsaved();

  constructor(
    private readonly runs: Runs,
    private readonly model: Model,
    private readonly panel: Panel,
    private readonly pages: Pages,
  ) {}

  register(): Disposable {
    return Disposable.from(
      this.runs.onStart(() => {
        this.panel.reveal();
        void this.model.refresh();
      }),
      this.runs.onRows(this.announce.bind(this)),
    );
  }

  readonly message = async ({ type, message }: ShowMessageParams): Promise<void> => {
    // The server also says so when its settings break or are mended.
    await this.model.refresh();
    const level = levelOf(type);
    const aboutSettings = level === "error" && this.model.problem?.kind === "settings";
    this.tell(level, message.replace(/^agentd: /, ""), aboutSettings ? commandButtons(openSettings) : {});
  };

  /** The server asks in this way only whether to resume a run that was cut short. */
  readonly messageRequest = async ({ type, message, actions = [] }: ShowMessageRequestParams): Promise<MessageActionItem | null> => {
    // VS Code cannot close one notification, so it is put away under the bell. The server ignores a late "Resume".
    const listener = this.runs.onStart(() => {
      listener.dispose();
      void commands.executeCommand("notifications.hideToasts");
    });
    const picked = await show[levelOf(type)](inert(message), ...actions);
    listener.dispose();
    return picked ?? null;
  };

  /** A notification has no lines, so a list can also be read as a page. The button makes VS Code show the whole text. */
  private tell(level: keyof typeof show, message: string, buttons: Buttons = {}): void {
    const details: Buttons = message.includes("\n") ? { "Show Details": () => this.pages.show("Details", "", `${fence("text", message)}\n`, true) } : {};
    notify(level, message, { ...buttons, ...details });
  }

  private async announce(change: RowChange): Promise<void> {
    const { view, rows } = change;
    const { session, status } = view;
    this.unsaved.offer(session, rows.flatMap(({ call }) => call?.unsaved ?? []));

    const watched = await this.panel.watched();
    if (watched?.session === session) {
      return;
    }
    // An undo in mid-run is a rewind, which has changed the user's files.
    for (const { text, tone, detail } of [...newRows(change, "warning"), ...newRows(change, "undo")]) {
      this.tell(tone === "warning" ? "warning" : "info", joined("\n", text, detail));
    }
    for (const ending of newRows(change, "ending")) {
      if (status.copy) {
        showIsolatedEnding(session, status, ending);
      } else {
        await showEnding(session, ending, this.pages);
      }
    }
  }
}

/** A patch repeats the rows after the one that changed, and those are no news. */
function newRows({ rows, replaced }: RowChange, kind: string): Row[] {
  const ofKind = (row: Row) => row.kind === kind;
  return rows.filter(ofKind).slice(replaced.filter(ofKind).length);
}
