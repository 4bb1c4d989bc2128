// Puts the server's figures and names into words, for the panel and the rest alike.

import type { Plan, Result } from "./protocol";

export function count(n: number, noun: string): string {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/** Returns "" for a cost that is nothing or unknown. */
export function money(cost: number | null): string {
  return cost ? `$${cost.toFixed(cost < 1 ? 4 : 2)}` : "";
}

export function summary({ stop, steps, cost }: Result): string {
  const outcome = stop === "completed" ? "Completed" : stop === "cancelled" ? "Stopped" : `Stopped (${spaced(stop)})`;
  return joined(", ", outcome + (steps === 0 ? "" : ` after ${count(steps, "step")}`), money(cost));
}

export function closedTasks({ tasks }: Plan): number {
  return tasks.filter(({ status }) => status === "done" || status === "skipped").length;
}

export function progressOf(plan: Plan): string {
  return `${closedTasks(plan)} of ${count(plan.tasks.length, "task")}`;
}

export function spaced(name: string): string {
  return name.replaceAll("_", " ");
}

/** Joins the parts that have any text. */
export function joined(separator: string, ...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(separator);
}

export function ago(time: string): string {
  const minutes = (Date.now() - Date.parse(time)) / 60_000;
  const [size, unit] = minutes < 60 ? ([1, "minute"] as const) : minutes < 24 * 60 ? ([60, "hour"] as const) : ([24 * 60, "day"] as const);
  return minutes < 1 ? "just now" : `${count(Math.floor(minutes / size), unit)} ago`;
}
