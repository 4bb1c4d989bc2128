// Leads through the choice of a provider, a key and a model, and tries it. `agentd setup` writes it.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import { window } from "vscode";
import { type Keys, type Variables, askForKey, ownVariable } from "./keys";
import { pickModel } from "./modelpick";
import { type Buttons, messageOf, notify } from "./notify";
import type { Listing, Provider } from "./protocol";
import { kindOf } from "./server";
import { Trial } from "./trial";
import { sentence } from "./words";

/** The answers up to the key. */
interface Access {
  /** The keys of the [model] table, but for the name. */
  choice: { provider: string; base_url: string; api_key_env: string; api_key_command?: string[] };
  secrets: Variables;
  trial: Trial;
}

/** One pass through the questions, with its further tries. */
export class Setup {
  /** As it was last typed. */
  private address?: string;

  constructor(
    private readonly program: string,
    private readonly providers: Provider[],
    private readonly keys: Keys,
    /** Reports whether the settings may be changed now, and tells the user if not. */
    private readonly mayChange: () => boolean,
    private readonly onChanged: (model: string) => Promise<void>,
  ) {}

  async run(): Promise<void> {
    const provider = await pickProvider(this.providers);
    if (provider) {
      await this.connect(provider);
    }
  }

  private async connect(provider: Provider): Promise<void> {
    const access = await this.askForAccess(provider);
    if (!access) {
      return;
    }
    const again = { "Try Again": () => this.connect(provider) };
    let models: Listing[] | undefined;
    try {
      models = await access.trial.listModels({ model: access.choice });
    } catch (error) {
      if (kindOf(error) === "auth") {
        // A key can be good for calls, and not for the list.
        refuse(error, { ...again, "Go On Anyway": () => this.finish(access, [], again) });
        return;
      }
      notify("warning", `The models cannot be listed, so type a name. The reason: ${sentence(messageOf(error))}`, again);
      models = [];
    }
    if (models) {
      await this.finish(access, models, again);
    }
  }

  private async askForAccess(provider: Provider): Promise<Access | undefined> {
    const url = await askForAddress(provider, this.address);
    if (url === undefined) {
      return undefined;
    }
    this.address = url;
    // A key in any other variable was for the server that is being replaced.
    const stored = Object.entries(await this.keys.stored());
    const kept = Object.fromEntries(stored.filter(([name]) => this.providers.some(({ key_env }) => key_env === name)));
    const server = { provider: provider.name, base_url: url === provider.base_url ? "" : url };
    const byCommand = provider.key_command ? await prefersCommand(provider.key_command) : false;
    if (byCommand === undefined) {
      return undefined;
    }
    if (byCommand) {
      return this.accessWith({ ...server, api_key_env: "", api_key_command: provider.key_command }, kept);
    }
    const usual = provider.key_env;
    const typed = await askForKey(!usual ? "if the server needs none" : kept[usual] ? "to keep the stored key" : `to use the variable ${usual}`);
    if (typed === undefined) {
      return undefined;
    }
    const variable = usual || (typed && ownVariable);
    return this.accessWith({ ...server, api_key_env: variable }, typed ? { ...kept, [variable]: typed } : kept);
  }

  private async accessWith(choice: Access["choice"], secrets: Variables): Promise<Access> {
    return { choice, secrets, trial: new Trial(this.program, await this.keys.environment(secrets)) };
  }

  private async finish({ choice, secrets, trial }: Access, models: Listing[], again: Buttons): Promise<void> {
    const model = await pickModel(Promise.resolve(models));
    if (typeof model !== "string") {
      return;
    }
    const flags = [`--provider=${choice.provider}`, `--base-url=${choice.base_url}`, `--api-key-env=${choice.api_key_env}`, `--model=${model}`];
    if (choice.api_key_command) {
      flags.push(`--api-key-command=${choice.api_key_command.join(" ")}`);
    }
    try {
      if (!(await trial.tryModel({ model: { ...choice, name: model } })) || !this.mayChange()) {
        return;
      }
      await promisify(execFile)(this.program, ["setup", "--no-check", ...flags], { env: await this.keys.environment(secrets), cwd: homedir() });
    } catch (error) {
      refuse(error, again);
      return;
    }
    await this.keys.store(secrets);
    await this.onChanged(model);
  }
}

function refuse(error: unknown, buttons: Buttons): void {
  const { stderr } = error as { stderr?: string };
  const reason = stderr ? stderr.trim().replace(/^agentd: /, "") : messageOf(error);
  notify("error", `${sentence(reason)} Nothing was changed.`, buttons);
}

async function pickProvider(providers: Provider[]): Promise<Provider | undefined> {
  const items = [
    ...providers.map((provider) => ({ label: provider.name, description: provider.key_env ? "needs a key" : "on your own machine", provider })),
    { label: "other", description: "any server that speaks OpenAI's Chat Completions", provider: { name: "", base_url: "", key_env: "" } },
  ];
  return (await window.showQuickPick(items, { title: "Choose a provider", placeHolder: 'Type its name, or "other" for one that is not listed', ignoreFocusOut: true }))?.provider;
}

/** Returns undefined if the user has cancelled. */
async function prefersCommand(command: string[]): Promise<boolean | undefined> {
  const run = { label: `Run ${command.join(" ")}`, description: "again whenever the key has expired" };
  const picked = await window.showQuickPick([run, { label: "Type a key" }], { title: "This provider's keys expire", ignoreFocusOut: true });
  return picked && picked === run;
}

/** Most services have one address. A server of the user's own can be anywhere. */
async function askForAddress({ base_url, key_env, example_url }: Provider, earlier?: string): Promise<string | undefined> {
  if (base_url && key_env) {
    return base_url;
  }
  const typed = await window.showInputBox({
    title: "The server's address",
    value: earlier ?? base_url,
    placeHolder: example_url ?? "http://127.0.0.1:8080/v1",
    prompt: example_url && `Such as ${example_url}`,
    validateInput: (text) => (/^https?:\/\/\S+$/.test(text.trim()) ? undefined : "Give the whole address, starting with http:// or https://"),
    ignoreFocusOut: true,
  });
  return typed?.trim();
}
