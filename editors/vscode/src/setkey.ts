// Stores or removes the key of the provider in use, and says what came of it.

import { workspace } from "vscode";
import { type Keys, askForKey } from "./keys";
import { commandButtons, messageOf, notify } from "./notify";
import type { Configuration } from "./protocol";
import type { Restarter } from "./restarter";
import { Trial } from "./trial";
import { sentence } from "./words";

export async function setKey(program: string, { key_env: variable, model }: Configuration, keys: Keys, restarter: Restarter): Promise<void> {
  const typed = await askForKey("to remove the stored key");
  if (typed === undefined) {
    return;
  }
  const stored = await keys.stored();
  if (!typed && !stored[variable]) {
    notify("info", "No key was stored, so nothing has changed.");
    return;
  }
  await keys.store({ ...stored, [variable]: typed });
  const when = restarter.busy ? " A run that is going keeps the old key." : "";
  if (!typed) {
    const instead = process.env[variable] ? `The one in the variable ${variable} is used.` : "No key is sent now.";
    notify("info", `The stored key is removed. ${instead}${when}`);
    return;
  }

  const settings = workspace.getConfiguration("agentd").get<{ model?: object }>("settings");
  const trial = new Trial(program, await keys.environment());
  try {
    const answered = await trial.tryModel({ ...settings, model: { ...settings?.model, name: model } });
    notify("info", answered ? `The key is stored, and works with ${model}.${when}` : `The key is stored, but has not been tried.${when}`);
  } catch (error) {
    const buttons = commandButtons({ "Set API Key…": "setKey", "Choose a Model…": "setup" });
    notify("error", `The key is stored, but the call with it failed: ${sentence(messageOf(error))}`, buttons);
  }
}
