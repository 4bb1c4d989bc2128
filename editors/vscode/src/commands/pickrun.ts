// Lets the user pick from the list of runs.

import { window } from "vscode";
import type { Summary } from "../protocol";
import { iconOf } from "../summaries";
import { brief, inert, oneLine } from "../text";

export async function pickRun(runs: Summary[], title: string): Promise<Summary | undefined> {
  const items = runs.map((run) => ({ run, label: `$(${iconOf(run)}) ${inert(brief(oneLine(run.title), 80))}`, detail: inert(run.text) }));
  return (await window.showQuickPick(items, { title, matchOnDetail: true }))?.run;
}
