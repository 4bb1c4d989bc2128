// The commands for isolated sessions: the switch, and what to do with a copy.

import { window } from "vscode";
import type { Model } from "../model";
import { commandButtons, notify } from "../notify";
import type { Pages } from "../pages";
import { type Panel, panelId } from "../panel/panel";
import { type Applied, type Argument, type Copy, isUnapplied } from "../protocol";
import type { Runs } from "../runs";
import type { Server } from "../server";
import { quoted } from "../text";
import { pickRun } from "./pickrun";
import type { Handlers } from "./register";

/** An isolated session. */
interface Target {
  session: string;
  title: string;
  copy?: Copy;
}

const waysOutOfConflict = { "Resolve with agent": "resolve", "Apply with Conflict Markers": "applyWithMarkers" };

export function copyCommands(server: Server, runs: Runs, model: Model, panel: Panel, pages: Pages): Handlers {
  const targetOf = (session: string): Target => {
    const known = runs.viewOf(session)?.status ?? runs.listed.find((run) => run.session === session);
    return { session, title: known?.title ?? session, copy: known?.copy };
  };
  /** A button names its session. Otherwise it is the one on screen, or one that the user picks: never a copy that they have not seen. */
  const chooseTarget = async (argument: Argument | undefined, title: string): Promise<Target | undefined> => {
    if (argument?.session) {
      return targetOf(argument.session);
    }
    const watched = await panel.watched();
    if (watched?.status.copy) {
      return targetOf(watched.session);
    }
    const isolated = runs.listed.filter(({ copy }) => copy);
    if (isolated.length === 0) {
      notify("info", "No copy waits to be applied.");
      return undefined;
    }
    return pickRun(isolated, title);
  };
  const onCopy = (title: string, action: (target: Target) => Promise<unknown>) => async (argument?: Argument) => {
    const target = await chooseTarget(argument, title);
    if (target) {
      await action(target);
    }
  };
  const isWatched = async (session: string) => (await panel.watched())?.session === session;

  const apply = async ({ session }: Target, how: Argument = {}) => {
    const rowsBefore = runs.viewOf(session)?.rows.length;
    const applied = await window.withProgress({ location: { viewId: panelId } }, () => server.execute<Applied>("agentd.apply", { ...how, session }));
    // An apply that had nothing to bring leaves no row.
    const hasRow = runs.viewOf(session)?.rows.length !== rowsBefore;
    if (!applied || (hasRow && (await isWatched(session)))) {
      return;
    }
    if (applied.conflicts?.length && !how.markers) {
      notify("warning", applied.text, commandButtons(waysOutOfConflict, { session }));
    } else {
      notify("info", applied.text);
    }
  };

  return {
    toggleIsolation: () => model.toggleIsolation(),
    diffCopy: onCopy("Show the diff of a copy", async ({ session }) => {
      const result = await server.execute<{ diff: string; text?: string }>("agentd.diff", { session });
      if (result?.diff) {
        await pages.showDiff(result.diff);
      }
      if (result?.text) {
        notify("info", result.text);
      }
    }),
    apply: onCopy("Apply a copy", apply),
    applyWithMarkers: onCopy("Apply a copy with conflict markers", (target) => apply(target, { markers: true })),
    applyToBranch: onCopy("Apply a copy to a branch", async (target) => {
      const prompt = "The work becomes a new git branch. Your files stay as they are.";
      const branch = await window.showInputBox({ title: "Apply to a branch", prompt, placeHolder: "The name of the branch", ignoreFocusOut: true });
      if (branch?.trim()) {
        await apply(target, { branch: branch.trim() });
      }
    }),
    resolve: onCopy("Resolve a copy's conflicts", ({ session }) => server.execute("agentd.resolve", { session })),
    discard: onCopy("Discard a copy", async (target) => {
      const mayLoseWork = !target.copy || isUnapplied(target.copy);
      if (mayLoseWork && !(await confirmDiscard(target))) {
        return;
      }
      const result = await server.execute<{ text: string }>("agentd.discard", { session: target.session });
      if (result && !(await isWatched(target.session))) {
        notify("info", result.text);
      }
    }),
  };
}

async function confirmDiscard({ title }: Target): Promise<boolean> {
  const detail = "Its work has not been applied, and cannot be brought back.";
  return (await window.showWarningMessage(`Discard the copy of ${quoted(title)}?`, { modal: true, detail }, "Discard")) !== undefined;
}
