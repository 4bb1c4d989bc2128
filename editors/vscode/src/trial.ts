// Tries a key or a choice of model before it is in use.
//
// Each trial has a server of its own, since the running one has neither these settings nor this key.

import { spawn } from "node:child_process";
import { type CancellationToken, ProgressLocation, window } from "vscode";
import { ExecuteCommandRequest, StreamMessageReader, StreamMessageWriter, createProtocolConnection } from "vscode-languageclient/node";
import type { Argument, Listing } from "./protocol";

export class Trial {
  constructor(private readonly program: string, private readonly env: NodeJS.ProcessEnv) {}

  /** Returns the models that the model's server lists, or undefined if the user has cancelled. */
  listModels(settings: object): Promise<Listing[] | undefined> {
    return withProgress("Asking for the models…", (token) => this.ask<Listing[]>("agentd.models", { details: true }, settings, token));
  }

  /** Returns true once the model has answered, or undefined if the user has cancelled. */
  tryModel(settings: object): Promise<boolean | undefined> {
    return withProgress("Trying the model…", async (token) => {
      await this.ask("agentd.tryModel", {}, settings, token);
      return true;
    });
  }

  private async ask<Result>(command: string, argument: Argument, settings: object, token: CancellationToken): Promise<Result> {
    const child = spawn(this.program, ["lsp"], { env: this.env, stdio: ["pipe", "pipe", "ignore"] });
    const connection = createProtocolConnection(new StreamMessageReader(child.stdout), new StreamMessageWriter(child.stdin));
    child.on("error", connection.dispose.bind(connection)).on("close", connection.dispose.bind(connection));
    token.onCancellationRequested(() => child.kill());
    connection.listen();
    try {
      await connection.sendRequest("initialize", { processId: process.pid, capabilities: { experimental: { agentd: { setup: true } } }, initializationOptions: settings });
      return (await connection.sendRequest(ExecuteCommandRequest.type, { command, arguments: [argument] })) as Result;
    } finally {
      child.kill();
    }
  }
}

async function withProgress<Result>(title: string, work: (token: CancellationToken) => Promise<Result>): Promise<Result | undefined> {
  return window.withProgress({ location: ProgressLocation.Notification, title: `agentd: ${title}`, cancellable: true }, async (_, token) => {
    try {
      return await work(token);
    } catch (error) {
      if (token.isCancellationRequested) {
        return undefined;
      }
      throw error;
    }
  });
}
