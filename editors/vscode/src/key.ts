// The model's key, in VS Code's secret storage.
//
// It goes to the server in the variable that it was stored for, so that it is not sent to
// another provider when the settings change.

import { type SecretStorage, window } from "vscode";

const secret = "key";

/** Variables by their names. */
export type Variables = Record<string, string>;

/** For a server that has no usual variable. agentd keeps this one from commands too. */
export const ownVariable = "AGENTD_EDITOR_KEY";

export class Key {
  constructor(private readonly secrets: SecretStorage) {}

  /** Returns the environment for agentd, with the stored key or with this one. */
  async environment(key?: Variables): Promise<NodeJS.ProcessEnv> {
    return { ...process.env, ...(key ?? (await this.stored())) };
  }

  async stored(): Promise<Variables> {
    try {
      return JSON.parse((await this.secrets.get(secret)) ?? "{}") as Variables;
    } catch {
      return {}; // a locked keyring must not keep a local model from working
    }
  }

  async store(key: Variables): Promise<void> {
    await (Object.keys(key).length > 0 ? this.secrets.store(secret, JSON.stringify(key)) : this.secrets.delete(secret));
  }
}

/** Asks for a key. Returns undefined if the user cancels, and no variable if they type none. */
export async function askForKey(title: string, variable: string, ifEmpty: string): Promise<Variables | undefined> {
  const typed = await window.showInputBox({ title, prompt: `It is kept in VS Code's secret storage. ${ifEmpty}`, password: true, ignoreFocusOut: true });
  return typed === undefined ? undefined : typed.trim() ? { [variable]: typed.trim() } : {};
}
