// Asks for a task, and for how to attempt it several times.

import { window } from "vscode";
import type { Argument } from "../protocol";
import type { Server } from "../server";

const title = "Start several attempts";

const orders = [
  { label: "All at once", detail: "The quickest", inTurn: false },
  { label: "One after another", detail: "The cheapest: the next starts only if the last did not pass", inTurn: true },
];

export class Attempts {
  /** A task that did not start, as for want of a check, is offered again. */
  private unstarted = "";

  constructor(private readonly server: Server) {}

  async start(about: Argument): Promise<void> {
    if (!(await this.server.start())) {
      return;
    }
    const placeHolder = "The task. Each attempt works alone in a copy, and one that passes auto.check wins";
    const prompt = await window.showInputBox({ title, placeHolder, value: this.unstarted, ignoreFocusOut: true });
    if (!prompt?.trim()) {
      return;
    }
    this.unstarted = prompt;
    const how = await askHow();
    if (how && (await this.server.execute("agentd.auto", { ...about, ...how, prompt }))) {
      this.unstarted = "";
    }
  }
}

async function askHow(): Promise<Argument | undefined> {
  const validateInput = (text: string) => (/^\s*\d+\s*$/.test(text) && Number(text) >= 2 ? undefined : "Type a whole number, 2 or more");
  const number = await window.showInputBox({ title: `${title}: how many`, value: "3", validateInput, ignoreFocusOut: true });
  if (number === undefined) {
    return undefined;
  }
  const placeHolder = "Names with commas between them, from cheap to dear, or just Enter for the model in use";
  const names = await window.showInputBox({ title: `${title}: which models`, placeHolder, ignoreFocusOut: true });
  if (names === undefined) {
    return undefined;
  }
  const models = names.split(",").map((name) => name.trim()).filter(Boolean);
  const order = await window.showQuickPick(orders, { title: `${title}: in what order`, ignoreFocusOut: true });
  return order && { attempts: Number(number), models, in_turn: order.inTurn };
}
