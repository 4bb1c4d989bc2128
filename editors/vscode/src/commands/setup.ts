// The commands that get the agent ready to work.

import { setTimeout } from "node:timers/promises";
import { commands, window } from "vscode";
import type { Keys } from "../keys";
import type { Model } from "../model";
import { commandButtons, notify } from "../notify";
import { remedies } from "../problem";
import { type Program, locateProgram } from "../program";
import type { Restarter } from "../restarter";
import type { Server } from "../server";
import { setKey } from "../setkey";
import { openEditorSetting, openSettingsFile } from "../settingsfile";
import { Setup } from "../setup";
import type { Handlers } from "./register";

export function setupCommands(server: Server, model: Model, program: Program, keys: Keys, restarter: Restarter): Handlers {
  const configuration = async () => {
    await server.start();
    await model.refresh();
    return model.configuration;
  };
  /** The server would read a new address at once, and have the old key until it restarts. */
  const mayChangeProvider = () => {
    if (restarter.busy) {
      notify("info", "Wait for the run to end, or stop it, before you change the provider.");
    }
    return !restarter.busy;
  };
  const useModel = async (chosen: string) => {
    await model.forgetSwitch();
    restarter.request();
    const inUse = (await configuration())?.model;
    if (inUse && inUse !== chosen) {
      const overridden = `${chosen} answers, but ${inUse} stays in use. The setting agentd.settings, the workspace's .agentd.toml or the variable AGENTD_MODEL names it.`;
      notify("warning", overridden, { "Open agentd.settings": openEditorSetting });
    } else {
      notify("info", `${chosen} answers, and is now your model.`);
    }
  };
  return {
    async setup() {
      if (!mayChangeProvider()) {
        return;
      }
      const providers = (await configuration())?.providers;
      const path = program.find();
      if (providers && typeof path === "string") {
        await new Setup(path, providers, keys, mayChangeProvider, useModel).run();
      }
    },
    async setKey() {
      const now = await configuration();
      const path = program.find();
      if (now?.problem) {
        notify("error", now.problem.message, commandButtons(remedies[now.problem.kind]));
      } else if (now && !now.key_env) {
        notify("info", "Your settings name no key. Choose the model again, and give its key there.", commandButtons(remedies.no_model));
      } else if (now && typeof path === "string") {
        await setKey(path, now, keys, restarter);
      }
    },
    async openSettings() {
      const now = await configuration();
      return now && openSettingsFile(now);
    },
    switchModel: () => model.switchModel(),
    switchEffort: () => model.switchEffort(),
    switchApproval: () => model.switchApproval(),
    locate: locateProgram,
    trust: () => commands.executeCommand("workbench.trust.manage"),
    async walkthrough() {
      const open = () => commands.executeCommand("workbench.action.openWalkthrough", "agentd.agentd#start");
      // The first call in a window only makes VS Code look for the extensions' walkthroughs, and shows its own.
      await open();
      await setTimeout(500);
      await open();
    },
    showLog: server.showLog.bind(server),
    async restart() {
      if (await server.restart()) {
        window.setStatusBarMessage("agentd restarted", 5000);
      }
    },
  };
}
