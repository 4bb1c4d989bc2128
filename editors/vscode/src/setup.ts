// Leads through the choice of a provider, a key and a model. `agentd setup` tries and writes it.

import { execFile, spawn } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import { ProgressLocation, commands, window } from "vscode";
import { ExecuteCommandRequest, StreamMessageReader, StreamMessageWriter, createProtocolConnection } from "vscode-languageclient/node";
import { type Keys, askForKey, ownVariable } from "./keys";
import { pickModel } from "./model";
import { messageOf, notify } from "./notify";
import type { Provider } from "./protocol";

/** The keys of the [model] table, but for the name. */
interface Choice {
  provider: string;
  base_url: string;
  api_key_env: string;
}

/** Reports whether the settings have been changed. */
export async function setUp(program: string, providers: Provider[], keys: Keys): Promise<boolean> {
  const provider = await pickProvider(providers);
  const url = provider && (await askForAddress(provider));
  if (!provider || url === undefined) {
    return false;
  }
  // A key in any other variable was for the server that is being replaced.
  const kept = Object.fromEntries(Object.entries(await keys.stored()).filter(([name]) => providers.some(({ key_env }) => key_env === name)));
  const usual = provider.key_env;
  const typed = await askForKey(!usual ? "if the server needs none" : kept[usual] ? "to keep the stored key" : `to use the variable ${usual}`);
  if (typed === undefined) {
    return false;
  }
  const variable = usual || (typed && ownVariable);
  const secrets = typed ? { ...kept, [variable]: typed } : kept;
  const env = await keys.environment(secrets);
  const choice = { provider: provider.name, base_url: url === provider.base_url ? "" : url, api_key_env: variable };
  const model = await pickModel(listModels(program, env, choice));
  if (!model) {
    return false;
  }

  const flags = [`--provider=${choice.provider}`, `--base-url=${choice.base_url}`, `--api-key-env=${choice.api_key_env}`, `--model=${model}`];
  try {
    await window.withProgress({ location: ProgressLocation.Notification, title: "agentd: Trying the model…", cancellable: true }, (_, token) => {
      const running = promisify(execFile)(program, ["setup", ...flags], { env, cwd: homedir() });
      token.onCancellationRequested(() => running.child.kill());
      return running;
    });
  } catch (error) {
    const { killed, stderr } = error as { killed?: boolean; stderr?: string };
    if (!killed) {
      const why = stderr?.split("\n")[0]?.replace(/^agentd: /, "") ?? "";
      notify("error", `${why || messageOf(error)} Nothing was changed.`, { "Try Again": () => commands.executeCommand("agentd-vscode.setup") });
    }
    return false;
  }
  await keys.store(secrets);
  notify("info", `${model} answers, and is now your model.`);
  return true;
}

async function pickProvider(providers: Provider[]): Promise<Provider | undefined> {
  const items = [
    ...providers.map((provider) => ({ label: provider.name, description: provider.key_env ? "needs a key" : "on your own machine", provider })),
    { label: "other", description: "any server that speaks OpenAI's Chat Completions", provider: { name: "", base_url: "", key_env: "" } },
  ];
  return (await window.showQuickPick(items, { title: "Choose a provider", ignoreFocusOut: true }))?.provider;
}

/** A service has one address. A server of the user's own can be anywhere. */
async function askForAddress({ base_url, key_env }: Provider): Promise<string | undefined> {
  if (base_url && key_env) {
    return base_url;
  }
  const typed = await window.showInputBox({
    title: "The server's address",
    value: base_url,
    placeHolder: "http://127.0.0.1:8080/v1",
    validateInput: (text) => (/^https?:\/\/\S+$/.test(text.trim()) ? undefined : "Give the whole address, starting with http:// or https://"),
    ignoreFocusOut: true,
  });
  return typed?.trim();
}

/** Asks a server of its own, since the running one has neither these settings nor this key. */
async function listModels(program: string, env: NodeJS.ProcessEnv, model: Choice): Promise<string[]> {
  const child = spawn(program, ["lsp"], { env, stdio: ["pipe", "pipe", "ignore"], timeout: 30_000 });
  const connection = createProtocolConnection(new StreamMessageReader(child.stdout), new StreamMessageWriter(child.stdin));
  child.on("error", connection.dispose.bind(connection)).on("close", connection.dispose.bind(connection));
  connection.listen();
  try {
    await connection.sendRequest("initialize", { processId: process.pid, capabilities: {}, initializationOptions: { model } });
    return ((await connection.sendRequest(ExecuteCommandRequest.type, { command: "agentd.models" })) as string[] | null) ?? [];
  } finally {
    child.kill();
  }
}
