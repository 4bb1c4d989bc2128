// What can keep the agent from working, and the way out of each.

export interface Problem {
  kind: "untrusted" | "no_program" | "no_start" | "died" | "no_model" | "settings";
  message: string;
}

/** The titles of buttons, each with its command's id after "agentd-vscode.". */
export type Remedies = Record<string, string>;

export const remedies: Record<Problem["kind"], Remedies> = {
  untrusted: { "Manage Trust": "trust" },
  no_program: { "Locate agentd…": "locate", "How to Install": "walkthrough", "Try Again": "restart" },
  no_start: { "Locate agentd…": "locate", "Show Log": "showLog", "Try Again": "restart" },
  died: { Restart: "restart", "Show Log": "showLog" },
  no_model: { "Choose a Model…": "setup" },
  settings: { "Try Again": "restart" },
};

/** The ways on that the server can name when a run ends. */
const actionRemedies: Record<string, Remedies | undefined> = {
  set_key: { "Set API Key…": "setKey" },
  setup: remedies.no_model,
  resume: { Resume: "resume" },
};

/** Returns the buttons for the actions of an ending. */
export function remediesFor(actions: string[] = []): Remedies {
  return Object.fromEntries(actions.flatMap((action) => Object.entries(actionRemedies[action] ?? {})));
}

export const untrusted: Problem = {
  kind: "untrusted",
  message: "The agent edits this workspace, runs commands in it and follows its AGENTS.md, so it stays off until you trust it.",
};
