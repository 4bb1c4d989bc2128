// Shows the agent's questions, and takes the answers.

import { CancellationTokenSource, type Disposable, commands, window } from "vscode";
import { notify, show } from "./notify";
import type { Pace } from "./pace";
import type { Pages } from "./pages";
import type { Panel } from "./panel/panel";
import { type Argument, type Question, answerOf, choicesOf, isInquiry, ownAnswer } from "./protocol";
import type { Runs } from "./runs";
import type { Server } from "./server";
import { brief, fence, inert, quoted, visible } from "./text";
import { joined } from "./words";

/** The list of choices covers about this much of the page. */
const heading = "# agentd has a question\n\nAnswer in the notification,\nor from the status bar.\n\n";

export class Questions {
  constructor(
    private readonly server: Server,
    private readonly runs: Runs,
    private readonly pages: Pages,
    private readonly panel: Panel,
    private readonly pace: Pace,
  ) {}

  register(): Disposable {
    return this.runs.onQuestion(this.announce.bind(this));
  }

  /** Shows an open question whole, and returns the user's choice as an argument for agentd.choose. */
  async pick(id?: string): Promise<Argument | undefined> {
    const question = this.runs.questions.find((open) => id === undefined || open.id === id);
    if (!question) {
      notify("info", id === undefined ? "No question is open." : "That question is no longer open.");
      return undefined;
    }
    const closed = new CancellationTokenSource();
    this.runs.whenClosed(question, closed.cancel.bind(closed));
    if (!(await this.inPanel(question))) {
      await this.showPage(question);
    }
    // The list stays while the user scrolls through the page.
    const options = { title: joined(": ", "agentd", this.nameOfAsker(question)), placeHolder: visible(question.title), ignoreFocusOut: true };
    const items = choicesOf(question).map((choice) => ({ label: inert(choice), choice }));
    const picked = await window.showQuickPick(items, options, closed.token);
    return picked && answerOf(question, picked.choice);
  }

  private async announce(question: Question): Promise<void> {
    if ((await this.inPanel(question)) || !this.runs.isOpen(question)) {
      return;
    }
    // The panel's list of runs has the question, and a run in a copy is not to interrupt the work on another.
    if (this.runs.askerOf(question)?.status.copy && (await this.panel.isVisible())) {
      return;
    }
    // A notification flattens a diff or a command, so that opens beside the code.
    if (question.details) {
      void this.showPage(question);
    }
    await this.askInNotification(question);
  }

  private async askInNotification(question: Question): Promise<void> {
    await this.pace.afterDoubleClick();
    if (!this.runs.isOpen(question)) {
      return;
    }
    this.pace.shown(question);
    // VS Code cannot close one notification. Once the question has been answered elsewhere,
    // its dead buttons are put away with the other pop-ups, which stay under the bell.
    const listener = this.runs.whenClosed(question, () => void commands.executeCommand("notifications.hideToasts"));
    const choices = isInquiry(question) ? choicesOf(question) : question.choices;
    const choice = await show.warning(notificationText(question, this.nameOfAsker(question)), ...choices);
    listener.dispose();

    if (!this.runs.isOpen(question)) {
      if (choice) {
        notify("info", "That question is no longer open.");
      }
    } else if (choice && this.pace.justAnswered) {
      // This notification has moved into the place of the one that was answered.
      await this.askInNotification(question);
    } else if (choice === ownAnswer) {
      await commands.executeCommand("agentd-vscode.choose", answerOf(question, choice));
    } else if (choice) {
      this.pace.answered();
      await this.server.execute("agentd.choose", answerOf(question, choice));
    } else {
      await this.server.query("agentd.choose", { question: question.id, dismiss: true });
    }
  }

  /** A run needs naming only if there are several. */
  private nameOfAsker(question: Question): string | undefined {
    const asker = this.runs.askerOf(question);
    return asker && this.runs.running.length > 1 ? quoted(asker.status.title) : undefined;
  }

  private async inPanel(question: Question): Promise<boolean> {
    const watched = await this.panel.watched();
    return watched?.status.question?.id === question.id;
  }

  private async showPage(question: Question): Promise<void> {
    const { id, kind, title, reason, details, diff } = question;
    const language = diff ? "diff" : kind === "approval" ? "sh" : "text";
    const block = details ? `\n\n${fence(language, details)}` : "";
    const page = await this.pages.show("Question", id, `${heading}${joined("\n", title, reason)}${block}\n`);
    if (this.runs.isOpen(question)) {
      this.runs.whenClosed(question, () => void this.pages.close(page));
    } else {
      await this.pages.close(page);
    }
  }
}

/** Returns the first two lines of a question, and a link to the rest if there is more. */
function notificationText({ id, title, reason, details }: Question, asker?: string): string {
  const whole = joined("\n", title, reason, details).trim();
  const lead = brief(whole.split("\n").slice(0, 2).join("\n"), 600);
  const target = encodeURIComponent(JSON.stringify([{ question: id }]));
  const link = lead === whole ? "" : ` [Show details](command:agentd-vscode.answer?${target})`;
  return joined(": ", "agentd", asker, inert(lead) + link);
}
