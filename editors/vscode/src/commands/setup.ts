// The commands that get the agent ready to work.

import { setTimeout } from "node:timers/promises";
import { commands, window } from "vscode";
import { type Keys, askForKey } from "../keys";
import type { Model } from "../model";
import { commandButtons, notify } from "../notify";
import { remedies } from "../problem";
import { type Program, locateProgram } from "../program";
import type { Restarter } from "../restarter";
import type { Server } from "../server";
import { setUp } from "../setup";
import type { Handlers } from "./register";

export function setupCommands(server: Server, model: Model, program: Program, keys: Keys, restarter: Restarter): Handlers {
  const configuration = async () => {
    await server.start();
    await model.refresh();
    return model.configuration;
  };
  return {
    async setup() {
      // The server would read the new address at once, and have the old key until it restarts.
      if (restarter.busy) {
        notify("info", "Wait for the run to end, or stop it, before you change the provider.");
        return;
      }
      const [providers, path] = [(await configuration())?.providers, program.find()];
      if (providers && typeof path === "string" && (await setUp(path, providers, keys))) {
        model.forgetSwitch();
        restarter.request();
      }
    },
    async setKey() {
      const now = await configuration();
      if (now && !now.key_env) {
        notify("info", "Your settings name no key. Choose the model again, and give its key there.", commandButtons(remedies.no_model));
      } else if (now) {
        const typed = await askForKey("to remove the stored key");
        if (typed !== undefined) {
          await keys.store({ ...(await keys.stored()), [now.key_env]: typed });
        }
      }
    },
    switchModel: () => model.switchModel(),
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
