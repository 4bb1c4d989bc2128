// Shows the agent's questions, and takes the answers.

import { CancellationTokenSource, commands, window } from "vscode";
import { type MessageActionItem, type ShowMessageRequestParams } from "vscode-languageclient/node";
import { levelOf, notify, show } from "./notify";
import type { Pages } from "./pages";
import type { Panel } from "./panel/panel";
import { type Argument, type Question, answerOf, choicesOf } from "./protocol";
import type { Runs } from "./runs";
import { brief, fence, inert, visible } from "./text";

/** The list of choices covers about this much of the page. */
const heading = "# agentd has a question\n\nAnswer in the notification,\nor from the status bar.\n\n";

export class Questions {
  /** Those whose request is still to come, which the server sends after the event and in the same order. */
  private announced: Question[] = [];

  constructor(private readonly runs: Runs, private readonly pages: Pages, private readonly panel: Panel) {}

  /** Opens a new question's diff or command beside the code, since a notification flattens it. */
  async opened(question: Question): Promise<void> {
    this.announced.push(question);
    if (question.details && !(await this.inPanel(question))) {
      await this.showPage(question);
    }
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
    const options = { title: "agentd", placeHolder: visible(question.text.split("\n")[0] ?? ""), ignoreFocusOut: true };
    const choice = await window.showQuickPick(choicesOf(question), options, closed.token);
    return choice === undefined ? undefined : answerOf(question, choice);
  }

  /** Shows a question's notification, with a link in place of its details. */
  readonly showMessageRequest = async ({ type, message, actions = [] }: ShowMessageRequestParams): Promise<MessageActionItem | null> => {
    const ask = show[levelOf(type)];
    this.announced = this.announced.filter((open) => this.runs.questions.includes(open));
    const alike = this.announced.filter(({ choices }) => choices.join() === actions.map(({ title }) => title).join());
    const question = alike.find(({ text }) => message.includes(text)) ?? alike[0];
    this.announced = this.announced.filter((open) => open !== question);
    if (!question) {
      return (await ask(inert(message), ...actions)) ?? null;
    }
    if ((await this.inPanel(question)) || !this.runs.questions.includes(question)) {
      // To answer null now would dismiss the question.
      return this.runs.questions.includes(question) ? new Promise((resolve) => this.runs.whenClosed(question, resolve.bind(null, null))) : null;
    }
    const lead = brief(message.split("\n").slice(0, 2).join("\n"), 600);
    const target = encodeURIComponent(JSON.stringify([{ question: question.id }]));
    const link = lead === message ? "" : ` [Show details](command:agentd-vscode.answer?${target})`;
    // VS Code cannot close one notification. Once the question has been answered elsewhere,
    // its dead buttons are put away with the other pop-ups, which stay under the bell.
    const listener = this.runs.whenClosed(question, () => void commands.executeCommand("notifications.hideToasts"));
    const picked = await ask(inert(lead) + link, ...actions);
    listener.dispose();
    if (picked && !this.runs.questions.includes(question)) {
      notify("info", "That question is no longer open.");
    }
    return picked ?? null;
  };

  private async inPanel(question: Question): Promise<boolean> {
    return (await this.panel.watched())?.progress?.question === question;
  }

  private async showPage(question: Question): Promise<void> {
    const { id, kind, text, details, diff } = question;
    const language = diff ? "diff" : kind === "approval" ? "sh" : "text";
    const block = details ? `\n\n${fence(language, details)}` : "";
    const page = await this.pages.show("Question", id, `${heading}${text}${block}\n`);
    if (this.runs.questions.includes(question)) {
      this.runs.whenClosed(question, () => void this.pages.close(page));
    } else {
      await this.pages.close(page);
    }
  }
}
