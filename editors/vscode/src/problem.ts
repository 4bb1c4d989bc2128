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

/** Returns the buttons for a command's error, or for the detail of a run that ended with this stop. */
export function remediesFor(message: string, stop?: string): Remedies {
  return { ...(stop === "auth" && { "Set API Key…": "setKey" }), ...(message.includes("`agentd setup`") && remedies.no_model) };
}

export const untrusted: Problem = {
  kind: "untrusted",
  message: "The agent edits this workspace, runs commands in it and follows its AGENTS.md, so it stays off until you trust it.",
};
