// Wires the extension together. It shows and asks; the server decides.

import { type ExtensionContext, workspace } from "vscode";
import { type Middleware, ShowMessageNotification, ShowMessageRequest } from "vscode-languageclient/node";
import { copyCommands } from "./commands/copy";
import { historyCommands } from "./commands/history";
import { panelCommands } from "./commands/panel";
import { register } from "./commands/register";
import { reviewCommands } from "./commands/review";
import { execute, runCommands } from "./commands/run";
import { setupCommands } from "./commands/setup";
import { Diagnostics } from "./diagnostics";
import { Edits } from "./edits";
import { inlineChoices, markQuestions } from "./inline";
import { Keys } from "./keys";
import { locations, rename } from "./language";
import { markChanges } from "./marks";
import { Model } from "./model";
import { Pace } from "./pace";
import { Pages } from "./pages";
import { Panel } from "./panel/panel";
import { reportFocus } from "./presence";
import { Program } from "./program";
import type { Argument } from "./protocol";
import { Questions } from "./questions";
import { Relay } from "./relay";
import { Restarter } from "./restarter";
import { Review } from "./review";
import { Runs } from "./runs";
import { Server } from "./server";
import { createStatusBar } from "./statusbar";

let active: Server | undefined;

export function activate(context: ExtensionContext): void {
  const program = new Program(context.extensionPath);
  const keys = new Keys(context.secrets);
  const server = new Server(program, keys, context.workspaceState);
  const runs = new Runs(server, context.workspaceState);
  const model = new Model(server, runs);
  const review = new Review(server);
  const restarter = new Restarter(server, runs);
  const pages = new Pages();
  const panel = new Panel(context.extensionUri, server, runs, model, review, pages, context.workspaceState);
  const pace = new Pace(runs);
  const questions = new Questions(server, runs, pages, panel, pace);
  const relay = new Relay(runs, model, panel, pages);
  const diagnostics = new Diagnostics();

  Object.assign(server.middleware, {
    executeCommand: (command, args) => {
      if (command === "agentd.choose") {
        pace.answered();
      }
      return execute(server, command, args[0] as Argument | string | undefined);
    },
    workspace: { handleApplyEdit: new Edits(server).apply },
    ...inlineChoices(runs, pace),
  } satisfies Middleware);

  context.subscriptions.push(
    ...[runs, pace, pages, panel, model, review, questions, relay, diagnostics].map((part) => part.register()),
    restarter.register(context.secrets),
    createStatusBar(runs, model),
    markQuestions(runs),
    markChanges(review),
    reportFocus(server),
    register({
      ...runCommands(server, runs, questions, panel, pages, pace),
      ...panelCommands(server, runs, panel),
      ...historyCommands(server, runs, panel),
      ...copyCommands(server, runs, model, panel, pages),
      ...reviewCommands(server, review, runs),
      ...setupCommands(server, model, program, keys, restarter),
    }),
    server.onClient((client) => {
      client.onNotification(ShowMessageNotification.type, relay.message);
      client.onRequest(ShowMessageRequest.type, relay.messageRequest);
      client.onRequest("agentd/diagnostics", diagnostics.answer);
      client.onRequest("agentd/locations", locations);
      client.onRequest("agentd/rename", rename);
    }),
    workspace.onDidGrantWorkspaceTrust(() => server.start()),
  );
  active = server;
  if (workspace.isTrusted) {
    void server.start();
  }
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}
