// What the panel, the status bar and the palette all say of the list of runs.

import type { Summary } from "./protocol";

const icons: Record<Summary["state"], string> = { running: "loading", waiting: "question", queued: "watch", idle: "git-branch" };

export function iconOf({ state, copy }: Summary): string {
  return state === "idle" && copy?.state === "conflict" ? "warning" : icons[state];
}

/** Says how many runs wait for an answer, unless the panel shows the only one. */
export function describeWaiting(runs: Summary[], shown?: string): string | undefined {
  const waiting = runs.filter(({ state }) => state === "waiting");
  if (waiting.every(({ session }) => session === shown)) {
    return undefined;
  }
  return `${waiting.length} ${waiting.length === 1 ? "waits" : "wait"} for you`;
}
