// The life of the `agentd lsp` process, and the way to send it a command.

import { setTimeout } from "node:timers/promises";
import { EventEmitter, type Memento, commands, window, workspace } from "vscode";
import { ExecuteCommandRequest, type Middleware, ResponseError } from "vscode-languageclient/node";
import { Client } from "./client";
import type { Keys } from "./keys";
import { commandButtons, messageOf, notify } from "./notify";
import { type Problem, remedies, untrusted } from "./problem";
import type { Program } from "./program";
import type { Argument, Switches } from "./protocol";

/** A program that is not agentd may never answer. */
const startPatience = 30_000;

/** A server that dies more often than this is left dead. */
const restarts = { most: 3, within: 180_000 };

/** Under this key, a switch of the model or the mode outlasts a reload of the window. */
const switchesKey = "switches";

export class Server {
  /** Fill this in before the first start. */
  readonly middleware: Middleware = {};

  private readonly log = window.createOutputChannel("agentd", { log: true });
  private readonly created = new EventEmitter<Client>();
  private readonly launched = new EventEmitter<Problem | undefined>();
  private readonly ended = new EventEmitter<void>();
  /** Starts and stops queue up on this, so there is never more than one process. */
  private current = Promise.resolve<Client | undefined>(undefined);
  private deaths: number[] = [];

  /** A client is about to start, and can be given handlers. */
  readonly onClient = this.created.event;
  /** The server is up, or this is why not. */
  readonly onLaunched = this.launched.event;
  /** The process is gone, and its runs and questions with it. */
  readonly onEnded = this.ended.event;

  constructor(private readonly program: Program, private readonly keys: Keys, private readonly storage: Memento) {}

  /** A new server is told of these before anything can run there. */
  async rememberSwitches(switches: Switches): Promise<void> {
    await this.storage.update(switchesKey, switches);
  }

  /** Returns the client, starting the server if need be. If that fails, the user has been told why. */
  start(): Promise<Client | undefined> {
    return (this.current = this.current.then((client) => (client?.isRunning() ? client : this.launch())));
  }

  async stop(): Promise<void> {
    this.current = this.current.then(async (client) => {
      // The library kills a server that does not exit in time, and logs that.
      await client?.stop().catch(() => undefined);
      this.ended.fire();
      return undefined;
    });
    await this.current;
  }

  async restart(): Promise<boolean> {
    void this.stop();
    return (await this.start()) !== undefined;
  }

  showLog(): void {
    this.log.show(true);
  }

  /** Returns the command's result, or shows its error and returns undefined. */
  async execute<Result = unknown>(command: string, ...args: (Argument | string)[]): Promise<Result | undefined> {
    const client = await this.start();
    try {
      return (await client?.sendRequest(ExecuteCommandRequest.type, { command, arguments: args })) as Result | undefined;
    } catch (error) {
      // The end of the process has a message of its own.
      if (client?.isRunning()) {
        notify("error", messageOf(error), commandButtons(kindOf(error) === "no_model" ? remedies.no_model : {}));
      }
      return undefined;
    }
  }

  /** Like execute, for what the user did not ask for: it starts no server and shows no error. */
  async query<Result>(command: string, argument: Argument = {}): Promise<Result | undefined> {
    const client = await this.current;
    const request = client?.isRunning() ? client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [argument] }) : undefined;
    return (await request?.catch(() => undefined)) as Result | undefined;
  }

  private async launch(): Promise<Client | undefined> {
    const outcome = await this.connect();
    void commands.executeCommand("setContext", "agentd.started", outcome instanceof Client);
    if (outcome instanceof Client) {
      this.launched.fire(undefined);
      return outcome;
    }
    this.fail(outcome);
    return undefined;
  }

  private async connect(): Promise<Client | Problem> {
    const program = workspace.isTrusted ? this.program.find() : untrusted;
    if (typeof program !== "string") {
      return program;
    }
    let started = false;
    const client: Client = new Client(program, await this.keys.environment(), this.log, this.middleware, () => {
      if (started) {
        this.died(client);
      }
    });
    this.created.fire(client);
    started = await Promise.race([client.start().then(() => true, () => false), setTimeout(startPatience, false, { ref: false })]);
    if (started) {
      await client.sendRequest(ExecuteCommandRequest.type, { command: "agentd.configure", arguments: [this.storage.get(switchesKey, {})] }).catch(() => undefined);
      return client;
    }
    await client.stop().catch(() => undefined);
    return { kind: "no_start", message: `"${program} lsp" did not start. Check that the setting agentd.path names the agentd program.` };
  }

  private died(dead: Client): void {
    this.ended.fire();
    this.deaths = [...this.deaths.filter((time) => Date.now() - time < restarts.within), Date.now()];
    if (this.deaths.length > restarts.most) {
      this.fail({ kind: "died", message: "The server keeps ending unexpectedly. Its log may say why." });
      return;
    }
    notify("warning", "The server ended unexpectedly, and has been restarted.", commandButtons({ "Show Log": "showLog" }));
    // The client counts as running until this handler has returned.
    this.current = this.current.then((client) => (client === dead ? undefined : client));
    void this.start();
  }

  private fail(problem: Problem): void {
    this.launched.fire(problem);
    notify("error", problem.message, commandButtons(remedies[problem.kind]));
  }
}

/** Returns the kind that the server gave a command's error. */
export function kindOf(error: unknown): string | undefined {
  const data = error instanceof ResponseError ? (error.data as { kind?: string } | undefined) : undefined;
  return data?.kind;
}
