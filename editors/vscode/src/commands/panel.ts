// The commands that decide what the panel shows.

import { Uri, window } from "vscode";
import { notify } from "../notify";
import { pickImages } from "../panel/files";
import type { Panel } from "../panel/panel";
import type { Argument, Session } from "../protocol";
import type { Runs } from "../runs";
import { codeEditor } from "../selection";
import type { Server } from "../server";
import { inert } from "../text";
import { ago } from "../words";
import { pickRun } from "./pickrun";
import type { Handlers } from "./register";

export function panelCommands(server: Server, runs: Runs, panel: Panel): Handlers {
  const show = async (session?: string) => {
    await runs.show(session);
    await panel.focus();
  };
  return {
    panel: () => panel.focus(),
    newSession: () => show(),
    async sessions(argument?: Argument) {
      const session = argument?.session ?? (await pickSession(server));
      return session && show(session);
    },
    async runs(argument?: Argument) {
      if (!argument?.session && runs.listed.length === 0) {
        notify("info", "No run is going, and no copy waits to be applied.");
        return;
      }
      const session = argument?.session ?? (await pickRun(runs.listed, "Switch to a run"))?.session;
      if (session) {
        await show(session);
      }
    },
    /** The Explorer gives the file that was clicked, and all that are selected. */
    addFile: (clicked?: Uri, all?: Uri[]) => panel.attach(Array.isArray(all) ? all : clicked instanceof Uri ? [clicked] : [codeEditor()?.document.uri ?? []].flat()),
    async attachImage() {
      const images = await pickImages();
      return images && panel.attach(images);
    },
    addSelection() {
      const editor = codeEditor();
      return panel.attach(editor ? [editor.document.uri] : [], editor?.selection);
    },
  };
}

async function pickSession(server: Server): Promise<string | undefined> {
  const sessions = await server.execute<Session[]>("agentd.sessions");
  if (sessions?.length === 0) {
    notify("info", "The agent has not run in this workspace yet.");
    return undefined;
  }
  const items = sessions?.map(({ id, title, outcome, updated }) => ({ id, label: inert(title), description: `${outcome} · ${ago(updated)}` }));
  return items && (await window.showQuickPick(items, { title: "Earlier sessions", placeHolder: "Pick one to read or to go on with", matchOnDescription: true }))?.id;
}
