// The status bar: the state of the foremost run, its model and mode, a button to stop it, the sign of an open question, and the other runs.

import { Disposable, StatusBarAlignment, type StatusBarItem, type TextEditor, ThemeColor, window } from "vscode";
import { batched } from "./batched";
import { type Model, ownEffort } from "./model";
import type { InUse, Setting } from "./panel/messages";
import { isInside } from "./panel/places";
import type { Status, Summary } from "./protocol";
import type { Runs } from "./runs";
import { describeWaiting } from "./summaries";
import { brief, inert, latestWords } from "./text";
import type { SessionView } from "./view";
import { count, joined } from "./words";

export function createStatusBar(runs: Runs, model: Model): Disposable {
  const warning = new ThemeColor("statusBarItem.warningBackground");
  const question = item("question", 3, "Open Question", "answer", "Read the question and answer it");
  question.backgroundColor = warning;
  const stop = item("stop", 2, "Stop", "stop", "Stop the run that the panel shows, or else the newest");
  const state = item("state", 1, "State", "panel", "Open the conversation");
  const inUse = item("model", 0, "Model and Mode", "switchModel", "The model and the approval mode in use. Click to switch the model");
  const list = item("runs", -1, "Runs", "runs", "Switch to another run");
  const inCopy = item("copy", 4, "File of a Copy", "runs", "This file is in an isolated run's copy of the workspace, and is not your own");
  inCopy.backgroundColor = warning;

  const update = () => {
    const { busy, questions, shown, foremost, listed } = runs;
    const last = shown?.rows.at(-1);
    const idle = model.problem ? "$(warning) agentd: not set up" : joined(": ", "$(hubot) agentd", last?.kind === "ending" && inert(last.text.toLowerCase()));
    set(state, foremost ? describe(foremost) : idle);
    set(inUse, describeInUse(model.inUse(foremost)));
    set(stop, busy === 0 ? undefined : `$(debug-stop) Stop agent${busy > 1 ? ` (${busy} running)` : ""}`);
    set(question, questions.length === 0 ? undefined : `$(question) agentd has ${questions.length > 1 ? `${questions.length} questions` : "a question"}`);
    const waiting = describeWaiting(listed, shown?.session);
    const showsAll = listed.every(({ session }) => session === shown?.session);
    set(list, showsAll ? undefined : joined(", ", `$(${waiting ? "bell-dot" : "layers"}) ${count(listed.length, "run")}`, waiting));
    list.backgroundColor = waiting ? warning : undefined;
    set(inCopy, isOfCopy(window.activeTextEditor, [shown?.status, ...listed]) ? "$(git-branch) The copy's file" : undefined);
  };
  update();
  const schedule = batched(update);
  return Disposable.from(question, stop, state, inUse, list, inCopy, runs.onChange(schedule), model.onChange(schedule), window.onDidChangeActiveTextEditor(schedule));
}

/** The tab of a copy's file looks like that of the user's own. */
function isOfCopy(editor: TextEditor | undefined, sessions: (Status | Summary | undefined)[]): boolean {
  const file = editor?.document.fileName ?? "";
  return sessions.some((session) => session?.copy?.path && isInside(file, session.copy.path));
}

function describe({ status, totals, plan, reasoning }: SessionView): string {
  const doing = status.question ? "waiting for you" : brief(status.doing?.split("\n")[0] ?? "", 40);
  const tasksDone = !status.planning && plan?.tasks?.length ? plan.progress : undefined;
  const thought = reasoning && latestWords(reasoning, 30);
  const facts = joined(" · ", `step ${status.step ?? 0}`, tasksDone, totals.run.money, inert(joined(": ", doing, thought)));
  return `$(${status.question ? "debug-pause" : "loading~spin"}) agentd: ${facts}`;
}

function describeInUse(inUse?: InUse): string | undefined {
  const words = ({ now, next }: Setting) => inert(joined(" ", brief(now, 30), next && `(next run: ${brief(next, 30)})`));
  if (!inUse) {
    return undefined;
  }
  const { model, effort, approval, isolated } = inUse;
  const effortIsSet = effort.now !== ownEffort || effort.next !== undefined;
  return `$(chip) ${joined(" · ", words(model), effortIsSet && `effort ${words(effort)}`, words(approval), isolated && "isolated")}`;
}

function item(id: string, priority: number, name: string, command: string, tooltip: string): StatusBarItem {
  return Object.assign(window.createStatusBarItem(id, StatusBarAlignment.Left, priority), { name: `agentd: ${name}`, command: `agentd-vscode.${command}`, tooltip });
}

/** Hides an item that has no text. */
function set(target: StatusBarItem, text = ""): void {
  if (target.text !== text) {
    target.text = text;
    target[text ? "show" : "hide"]();
  }
}
