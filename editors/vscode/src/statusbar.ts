// The status bar: the state of the newest run, its model and mode, a button to stop it, and the sign of an open question.

import { Disposable, StatusBarAlignment, type StatusBarItem, ThemeColor, window } from "vscode";
import { batched } from "./batched";
import { type Model, ownEffort } from "./model";
import type { InUse, Setting } from "./panel/messages";
import type { Runs } from "./runs";
import { brief, inert, latestWords } from "./text";
import type { SessionView } from "./view";
import { joined } from "./words";

export function createStatusBar(runs: Runs, model: Model): Disposable {
  const question = item("question", 3, "Open Question", "answer", "Read the question and answer it");
  question.backgroundColor = new ThemeColor("statusBarItem.warningBackground");
  const stop = item("stop", 2, "Stop", "stop", "Stop the newest run");
  const state = item("state", 1, "State", "panel", "Open the conversation");
  const inUse = item("model", 0, "Model and Mode", "switchModel", "The model and the approval mode in use. Click to switch the model");

  const update = () => {
    const { running, questions, shown } = runs;
    const newest = running.at(-1);
    const last = shown?.rows.at(-1);
    const idle = model.problem ? "$(warning) agentd: not set up" : joined(": ", "$(hubot) agentd", last?.kind === "ending" && inert(last.text.toLowerCase()));
    set(state, newest ? describe(newest) : idle);
    set(inUse, describeInUse(model.inUse(newest)));
    set(stop, newest && `$(debug-stop) Stop agent${running.length > 1 ? ` (${running.length} running)` : ""}`);
    set(question, questions.length === 0 ? undefined : `$(question) agentd has ${questions.length > 1 ? `${questions.length} questions` : "a question"}`);
  };
  update();
  const schedule = batched(update);
  return Disposable.from(question, stop, state, inUse, runs.onChange(schedule), model.onChange(schedule));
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
  const { model, effort, approval } = inUse;
  const effortIsSet = effort.now !== ownEffort || effort.next !== undefined;
  return `$(chip) ${joined(" · ", words(model), effortIsSet && `effort ${words(effort)}`, words(approval))}`;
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
