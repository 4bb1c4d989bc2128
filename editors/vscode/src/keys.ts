// The providers' keys, in VS Code's secret storage.
//
// Each goes to the server in the variable that it was stored for, so that it is not sent to
// another provider when the settings change.

import { type SecretStorage, window } from "vscode";

const secret = "keys";

/** Variables by their names. */
export type Variables = Record<string, string>;

/** For a server that has no usual variable. */
export const ownVariable = "AGENTD_EDITOR_KEY";

export class Keys {
  constructor(private readonly secrets: SecretStorage) {}

  /** Returns the environment for agentd, with the stored keys or with these. */
  async environment(keys?: Variables): Promise<NodeJS.ProcessEnv> {
    const added = keys ?? (await this.stored());
    // agentd keeps the variables that this one names from commands, whatever the settings say by then.
    return { ...process.env, ...added, AGENTD_KEY_VARIABLES: Object.keys(added).join(" ") };
  }

  async stored(): Promise<Variables> {
    try {
      return JSON.parse((await this.secrets.get(secret)) ?? "{}") as Variables;
    } catch {
      return {}; // a locked keyring must not keep a local model from working
    }
  }

  /** Replaces the stored keys. An empty one is left out. */
  async store(keys: Variables): Promise<void> {
    await this.secrets.store(secret, JSON.stringify(keys, (_, value: unknown) => (value === "" ? undefined : value)));
  }
}

export async function askForKey(ifEmpty: string): Promise<string | undefined> {
  const prompt = `It is kept in VS Code's secret storage. Leave this empty ${ifEmpty}.`;
  return (await window.showInputBox({ title: "API key", prompt, password: true, ignoreFocusOut: true }))?.trim();
}
