// Brings what the server says to the user once: in the panel if that is on screen, else in a notification or a page.

import type { ShowMessageParams } from "vscode-languageclient/node";
import type { Model } from "./model";
import { levelOf, notify } from "./notify";
import type { Pages } from "./pages";
import type { Panel } from "./panel/panel";
import type { SessionEvent } from "./protocol";
import type { Questions } from "./questions";
import { showResult } from "./result";
import type { Runs } from "./runs";
import { Unsaved } from "./unsaved";

export class Relay {
  private readonly unsaved = new Unsaved();
  private readonly reports = new Map<string, string>();
  /** The last warning. The server sends it again as a message, for editors without a panel. */
  private warning?: { session: string; text: string };

  constructor(
    private readonly runs: Runs,
    private readonly model: Model,
    private readonly panel: Panel,
    private readonly pages: Pages,
    private readonly questions: Questions,
  ) {}

  readonly event = async (notification: SessionEvent): Promise<void> => {
    const { session, event } = notification;
    this.runs.follow(notification);
    switch (event.type) {
      case "start":
        this.panel.reveal();
        await this.model.refresh();
        break;
      case "question":
        await this.questions.opened(event);
        break;
      case "tool_result":
        this.unsaved.offer(session, event.unsaved ?? []);
        break;
      case "warning":
        this.warning = { session, text: event.text };
        break;
      case "report":
        this.reports.set(session, event.text);
        break;
      case "result": {
        const report = this.reports.get(session);
        this.reports.delete(session);
        if ((await this.panel.watched())?.session !== session) {
          await showResult(event, report, this.pages);
        }
        break;
      }
    }
  };

  readonly message = async ({ type, message }: ShowMessageParams): Promise<void> => {
    const text = message.replace(/^agentd: /, "");
    const repeated = this.warning?.text === text && this.warning;
    if (!repeated || (await this.panel.watched())?.session !== repeated.session) {
      notify(levelOf(type), text);
      // The server also says so when its settings break or are mended.
      await this.model.refresh();
    }
  };
}
