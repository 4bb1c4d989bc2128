// Brings what the server says to the user once: in the panel if that is on screen, else in a notification or a page.

import { Disposable } from "vscode";
import type { MessageActionItem, ShowMessageParams, ShowMessageRequestParams } from "vscode-languageclient/node";
import { showEnding } from "./ending";
import type { Model } from "./model";
import { levelOf, notify, show } from "./notify";
import type { Pages } from "./pages";
import type { Panel } from "./panel/panel";
import type { Row } from "./protocol";
import type { RowChange, Runs } from "./runs";
import { inert } from "./text";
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
    notify(levelOf(type), message.replace(/^agentd: /, ""));
    // The server also says so when its settings break or are mended.
    await this.model.refresh();
  };

  /** The server asks in this way only whether to resume a run that was cut short. */
  readonly messageRequest = async ({ type, message, actions = [] }: ShowMessageRequestParams): Promise<MessageActionItem | null> => {
    const ask = show[levelOf(type)];
    return (await ask(inert(message), ...actions)) ?? null;
  };

  private async announce(change: RowChange): Promise<void> {
    const { session, rows } = change;
    this.unsaved.offer(session, rows.flatMap(({ call }) => call?.unsaved ?? []));

    const watched = await this.panel.watched();
    if (watched?.session === session) {
      return;
    }
    // An undo in mid-run is a rewind, which has changed the user's files.
    for (const { text, tone, detail } of [...newRows(change, "warning"), ...newRows(change, "undo")]) {
      notify(tone === "warning" ? "warning" : "info", joined("\n", text, detail));
    }
    for (const ending of newRows(change, "ending")) {
      await showEnding(session, ending, this.pages);
    }
  }
}

/** A patch repeats the rows after the one that changed, and those are no news. */
function newRows({ rows, replaced }: RowChange, kind: string): Row[] {
  const ofKind = (row: Row) => row.kind === kind;
  return rows.filter(ofKind).slice(replaced.filter(ofKind).length);
}
