// Has the server interpret a line that starts with "/", and shows what comes of it.

import { commands, window } from "vscode";
import type { Model } from "../model";
import type { Pages } from "../pages";
import type { Argument, Pick, SlashOutcome } from "../protocol";
import type { Runs } from "../runs";
import type { Server } from "../server";
import { inert } from "../text";
import type { NextRun } from "./next";

/** What a command needs of the panel. */
export interface SlashPanel {
  showReply(command: string, text: string): void;
  giveBack(message: string): void;
  focus(): Promise<void>;
}

export class Slash {
  constructor(
    private readonly server: Server,
    private readonly runs: Runs,
    private readonly model: Model,
    private readonly pages: Pages,
    private readonly next: NextRun,
    private readonly panel: SlashPanel,
  ) {}

  /** Returns the last outcome, after any lists that the user has picked from. Without one, the user has been told why. */
  async run(argument: Argument & { prompt: string }): Promise<SlashOutcome | undefined> {
    const sent = { ...argument, kind: this.next.kind };
    const outcome = await this.server.execute<SlashOutcome>("agentd.slash", sent);
    if (!outcome) {
      return undefined;
    }
    await this.adopt(outcome, sent);
    await this.show(outcome, argument.prompt);
    if (!outcome.pick) {
      return outcome;
    }
    const line = await pickLine(outcome.pick);
    // After a list, VS Code gives the keyboard to the code.
    await this.panel.focus();
    if (line === undefined) {
      return outcome;
    }
    return (await this.run({ ...argument, prompt: line, session: outcome.session || undefined })) ?? outcome;
  }

  private async adopt({ session, kind, switched, started }: SlashOutcome, sent: Argument): Promise<void> {
    await this.model.adopt(switched);
    // A run that starts brings its session into the panel, and sets the switches.
    if (started) {
      return;
    }
    if (session !== (sent.session ?? "")) {
      await this.runs.show(session || undefined);
    } else if (kind !== sent.kind) {
      this.next.choose(kind);
    }
  }

  private async show({ text, diff, input, exit }: SlashOutcome, command: string): Promise<void> {
    if (text) {
      this.panel.showReply(command, text);
    }
    if (input) {
      this.panel.giveBack(input);
    }
    if (diff) {
      await this.pages.showDiff(diff);
    }
    if (exit) {
      await commands.executeCommand("workbench.action.focusActiveEditorGroup");
    }
  }
}

async function pickLine({ title, items }: Pick): Promise<string | undefined> {
  const choices = items.map(({ label, detail = "", line }) => ({ label: inert(label), description: inert(detail), line }));
  return (await window.showQuickPick(choices, { title: inert(title), matchOnDescription: true }))?.line;
}
