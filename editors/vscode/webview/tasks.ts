// What a task looks like, in the plan and in the report.

import type { TaskStatus } from "../src/protocol";
import { icon } from "./dom";

const icons: Record<TaskStatus, string> = { pending: "circle-large", in_progress: "arrow-circle-right", done: "pass-filled", skipped: "circle-slash" };

export function taskIcon(status: TaskStatus, label: string): HTMLElement {
  return icon(icons[status], label);
}

/** Moves a subtask to the right, but not out of a narrow panel. */
export function indent(element: HTMLElement, depth = 0): HTMLElement {
  element.style.paddingLeft = `${Math.min(depth, 4) * 16}px`;
  return element;
}
