// The model, its effort and the approval mode in use, or the problem that stands in the way.

import { Disposable, EventEmitter, type QuickPickItem, type QuickPickOptions, Uri, commands, window, workspace } from "vscode";
import { pickModel } from "./modelpick";
import type { InUse, Setting } from "./panel/messages";
import { type Problem, untrusted } from "./problem";
import type { Argument, Configuration, Listing, Switchable, Switches } from "./protocol";
import type { Runs } from "./runs";
import type { Server } from "./server";
import type { SessionView } from "./view";

const approvals: Record<string, string> = {
  "read-only": "changes nothing",
  ask: "asks before each edit, and before a command that could change something",
  edits: "edits at once, and asks before a command that could change something",
  contained: "edits and runs commands in the sandbox, and asks only to go beyond it",
  auto: "asks nothing, and runs commands in the sandbox",
};

/** Stands for the effort when none is set, and the model decides. */
export const ownEffort = "default";

const switchables: Switchable[] = ["model", "effort", "approval"];

const backToSettings = { label: "$(discard) Back to the settings" };

export class Model {
  configuration?: Configuration;

  private failure: Problem | undefined = workspace.isTrusted ? undefined : untrusted;
  /** A run can differ from the settings for other reasons, as one that only explains does. */
  private readonly switchedInRun = new Set<Switchable>();
  /** That of the session in the panel. Each folder can have settings of its own. */
  private folder?: string;
  private readonly changed = new EventEmitter<void>();

  readonly onChange = this.changed.event;

  constructor(private readonly server: Server, private readonly runs: Runs) {}

  get problem(): Problem | undefined {
    return this.failure ?? this.configuration?.problem;
  }

  /** The next run works in a copy of the workspace. */
  get isolated(): boolean {
    return this.configuration?.switched.isolated === true;
  }

  private get place(): Argument {
    return this.folder ? { uri: Uri.file(this.folder).toString() } : {};
  }

  register(): Disposable {
    return Disposable.from(
      this.server.onLaunched((failure) => {
        this.failure = failure;
        void this.refresh();
      }),
      this.runs.onChange(() => {
        if (this.runs.running.length === 0) {
          this.switchedInRun.clear();
        }
        if (this.folder !== this.runs.shown?.workspace) {
          this.folder = this.runs.shown?.workspace;
          void this.refresh();
        }
      }),
      // The settings may have been changed in a terminal, here or in another window.
      window.onDidChangeWindowState(({ focused }) => focused && this.refresh()),
      window.onDidEndTerminalShellExecution(() => this.refresh()),
      workspace.onDidSaveTextDocument(({ fileName }) => fileName.endsWith(".toml") && this.refresh()),
    );
  }

  async refresh(): Promise<void> {
    this.configuration = await this.server.query<Configuration>("agentd.configure", this.place);
    void commands.executeCommand("setContext", "agentd.ready", this.configuration && !this.problem);
    this.changed.fire();
  }

  /** Returns what a session's run uses, or without one what the next will. */
  inUse(view?: SessionView): InUse | undefined {
    const { configuration } = this;
    if (!configuration?.model) {
      return undefined;
    }
    const status = view?.status.state === "idle" ? undefined : view?.status;
    const running = status && { ...status, effort: status.effort ?? ownEffort };
    const setting = (name: Switchable, next: string): Setting => {
      const now = running?.[name] ?? next;
      const waits = now !== next && view?.runsHere && this.switchedInRun.has(name);
      return { now, next: waits ? next : undefined };
    };
    return {
      model: setting("model", configuration.model),
      effort: setting("effort", configuration.effort || ownEffort),
      approval: setting("approval", status?.auto ? configuration.auto_approval : configuration.approval),
      autoApproval: { now: configuration.auto_approval },
      isolated: this.isolated,
    };
  }

  /** The settings name another model now, which must not be overridden. */
  async forgetSwitch(): Promise<void> {
    await this.switch("model", undefined);
  }

  /** Takes over the switches as a slash command has left them. */
  async adopt(switched: Switches): Promise<void> {
    const changed = switchables.filter((name) => switched[name] !== this.configuration?.switched[name]);
    if (changed.length > 0 || (switched.isolated === true) !== this.isolated) {
      await this.store(switched, changed);
    }
  }

  async switchModel(): Promise<void> {
    if (!(await this.server.start())) {
      return;
    }
    await this.refresh();
    const provider = { label: "$(gear) Another provider…" };
    const others = this.configuration?.switched.model ? [backToSettings, provider] : [provider];
    const listings = this.server.query<Listing[]>("agentd.models", { details: true }).then((listed) => listed ?? []);
    const picked = this.problem?.kind === "no_model" ? provider : await pickModel(listings, this.configuration?.model, ...others);
    if (picked === provider) {
      await commands.executeCommand("agentd-vscode.setup");
    } else if (picked) {
      await this.switch("model", typeof picked === "string" ? picked : undefined);
    }
  }

  async switchEffort(): Promise<void> {
    const now = await this.server.execute<Configuration>("agentd.configure", this.place);
    if (now) {
      const efforts = now.efforts.map((label) => ({ label }));
      await this.pickSwitch("effort", now, efforts, { title: "Effort", placeHolder: "How much the model thinks, from the next run on" });
    }
  }

  async switchApproval(): Promise<void> {
    const now = await this.server.execute<Configuration>("agentd.configure", this.place);
    if (now) {
      const modes = now.approvals.map((label) => ({ label, detail: approvals[label] }));
      await this.pickSwitch("approval", now, modes, { title: "Approval mode", placeHolder: "A stricter mode holds at once, a looser one from the next run" });
    }
  }

  async toggleIsolation(): Promise<void> {
    const result = await this.server.execute<Configuration>("agentd.configure", { isolated: !this.isolated });
    if (result) {
      await this.store(result.switched, []);
    }
  }

  /** Lets the user pick one of a setting's values, which are the labels. */
  private async pickSwitch(name: Switchable, now: Configuration, values: QuickPickItem[], options: QuickPickOptions): Promise<void> {
    const marked = values.map((item) => ({ ...item, description: item.label === now[name] ? "in use" : "" }));
    const items: QuickPickItem[] = now.switched[name] ? [...marked, backToSettings] : marked;
    const picked = await window.showQuickPick(items, options);
    if (picked) {
      await this.switch(name, picked === backToSettings ? undefined : picked.label);
    }
  }

  /** Without a value, the settings hold again. */
  private async switch(name: Switchable, value: string | undefined): Promise<void> {
    const result = await this.server.execute<Configuration>("agentd.configure", value === undefined ? { reset: [name] } : { [name]: value });
    if (result) {
      await this.store(result.switched, [name]);
    }
  }

  private async store(switched: Switches, changed: Switchable[]): Promise<void> {
    changed.forEach((name) => this.switchedInRun.add(name));
    await this.server.rememberSwitches(switched);
    await this.refresh();
  }
}
