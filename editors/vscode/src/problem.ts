// What can keep the agent from working, and the way out of each.

import type { Ending } from "./protocol";

export interface Problem {
  kind: "untrusted" | "no_program" | "no_start" | "died" | "no_model" | "settings";
  message: string;
}

/** The titles of buttons, each with its command's id after "agentd-vscode.". */
export type Remedies = Record<string, string>;

export const openSettings: Remedies = { "Open Settings": "openSettings" };

const switchModel: Remedies = { "Switch Model…": "switchModel" };

export const remedies: Record<Problem["kind"], Remedies> = {
  untrusted: { "Manage Trust": "trust" },
  no_program: { "Locate agentd…": "locate", "How to Install": "walkthrough", "Try Again": "restart" },
  no_start: { "Locate agentd…": "locate", "Show Log": "showLog", "Try Again": "restart" },
  died: { Restart: "restart", "Show Log": "showLog" },
  no_model: { "Choose a Model…": "setup" },
  settings: { ...openSettings, "Try Again": "restart" },
};

/** The ways on that the server can name when a run ends. */
const actionRemedies: Record<string, Remedies | undefined> = {
  set_key: { "Set API Key…": "setKey" },
  setup: remedies.no_model,
  resume: { Resume: "resume" },
};

/** What mends the cause of a stop, where resuming may only meet it again. */
const stopRemedies: Record<string, Remedies | undefined> = {
  step_limit: openSettings,
  turn_limit: openSettings,
  cost_limit: openSettings,
  timeout: openSettings,
  quota: switchModel,
  rate_limit: switchModel,
  provider: switchModel,
  empty: switchModel,
  internal: { "Show Log": "showLog" },
};

/** Returns the buttons of an ending. */
export function remediesFor(ending?: Ending): Remedies {
  const actions = (ending?.actions ?? []).flatMap((action) => Object.entries(actionRemedies[action] ?? {}));
  return { ...Object.fromEntries(actions), ...stopRemedies[ending?.stop ?? ""] };
}

export const untrusted: Problem = {
  kind: "untrusted",
  message: "The agent edits this workspace, runs commands in it and follows its AGENTS.md, so it stays off until you trust it.",
};
