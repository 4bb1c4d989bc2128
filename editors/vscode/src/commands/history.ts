// The commands that go back to a message of the user's, fork from one, and redo.

import { window } from "vscode";
import { notify } from "../notify";
import type { Panel } from "../panel/panel";
import type { Argument, Revisited } from "../protocol";
import type { Runs } from "../runs";
import type { Server } from "../server";
import { brief, inert, oneLine } from "../text";
import type { SessionView } from "../view";
import type { Handlers } from "./register";

/** Without a number, it stands for the end of the conversation. */
interface Point {
  label: string;
  message?: number;
}

const wholeConversation: Point = { label: "$(comment-discussion) The whole conversation" };

const scopes: { label: string; detail: string; only?: Argument["only"] }[] = [
  { label: "Files and conversation", detail: "Takes back the agent's changes since then, and keeps your own" },
  { label: "Conversation only", detail: "The files stay as they are", only: "conversation" },
  { label: "Files only", detail: "The conversation stays as it is", only: "files" },
];

export function historyCommands(server: Server, runs: Runs, panel: Panel): Handlers {
  /** Returns the session in the panel, if it has a message to go back to. */
  const conversation = () => {
    const { shown } = runs;
    if (shown && pointsOf(shown).length > 0) {
      return shown;
    }
    notify("info", "The panel shows no message of yours. Open an earlier session first.");
    return undefined;
  };
  return {
    async rewind(argument?: Argument) {
      const view = conversation();
      const point = view && (await choosePoint(pointsOf(view), argument?.message, "Go back to just before a message"));
      const scope = point && (await window.showQuickPick(scopes, { title: `Go back to just before “${point.label}”`, placeHolder: "What to take back. Redo reverses it" }));
      const result = scope && (await server.execute<Revisited>("agentd.rewind", { session: view.session, message: point.message, only: scope.only }));
      if (result) {
        panel.giveBack(result.input ?? "");
        await panel.focus();
      }
    },
    async redo(argument?: Argument) {
      const result = await server.execute<Revisited>("agentd.redo", { session: argument?.session ?? runs.shown?.session });
      if (!result) {
        return;
      }
      panel.giveBack("");
      if ((await panel.watched())?.session !== result.session) {
        notify("info", result.text ?? "");
      }
    },
    async fork(argument?: Argument) {
      const view = conversation();
      const point = view && (await choosePoint([wholeConversation, ...pointsOf(view)], argument?.message, "Fork from just before a message"));
      const result = point && (await server.execute<Revisited>("agentd.fork", { session: view.session, message: point.message }));
      if (result) {
        await runs.show(result.session);
        panel.giveBack(result.input ?? "");
        await panel.focus();
      }
    },
  };
}

/** Returns the user's messages, the newest first. */
function pointsOf({ rows }: SessionView): Point[] {
  const messages = rows.filter(({ kind }) => kind === "prompt").reverse();
  return messages.map(({ text, message }) => ({ message, label: inert(brief(oneLine(text), 80)), description: `message ${message ?? 0}` }));
}

/** A button in the panel names its message. From the palette, the user picks one. */
async function choosePoint(points: Point[], named: number | undefined, title: string): Promise<Point | undefined> {
  return named === undefined ? window.showQuickPick(points, { title }) : points.find(({ message }) => message === named);
}
