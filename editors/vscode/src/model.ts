// The model and the approval mode in use, or the problem that stands in the way.

import { Disposable, EventEmitter, type QuickPickItem, commands, window, workspace } from "vscode";
import { messageOf } from "./notify";
import { type Problem, untrusted } from "./problem";
import type { Argument, Configuration } from "./protocol";
import type { Server } from "./server";
import { inert } from "./text";

const approvals: Record<string, string> = {
  "read-only": "changes nothing",
  ask: "asks before each edit, and before a command that could change something",
  edits: "edits at once, and asks before a command that could change something",
  contained: "edits and runs commands in the sandbox, and asks only to go beyond it",
  auto: "asks nothing, and runs commands in the sandbox",
};

export class Model {
  configuration?: Configuration;

  private failure: Problem | undefined = workspace.isTrusted ? undefined : untrusted;
  private readonly changed = new EventEmitter<void>();

  readonly onChange = this.changed.event;

  constructor(private readonly server: Server) {}

  get problem(): Problem | undefined {
    return this.failure ?? this.configuration?.problem;
  }

  register(): Disposable {
    return Disposable.from(
      this.server.onLaunched((failure) => {
        this.failure = failure;
        void this.refresh();
      }),
      // The settings may have been changed in a terminal, here or in another window.
      window.onDidChangeWindowState(({ focused }) => focused && this.refresh()),
      window.onDidEndTerminalShellExecution(() => this.refresh()),
    );
  }

  async refresh(): Promise<void> {
    this.configuration = await this.server.query<Configuration>("agentd.configure");
    void commands.executeCommand("setContext", "agentd.ready", this.configuration && !this.problem);
    this.changed.fire();
  }

  /** The settings name another model now, which must not be overridden. */
  forgetSwitch(): void {
    delete this.server.switched.model;
  }

  async switchModel(): Promise<void> {
    if (!(await this.server.start())) {
      return;
    }
    const other = { label: "$(gear) Another provider…", alwaysShow: true };
    const names = this.server.query<string[]>("agentd.models").then((listed) => listed ?? []);
    const model = this.problem?.kind === "no_model" ? other.label : await pickModel(names, this.configuration?.model, other);
    if (model === other.label) {
      await commands.executeCommand("agentd-vscode.setup");
    } else if (model) {
      await this.switch({ model });
    }
  }

  async switchApproval(): Promise<void> {
    const now = await this.server.execute<Configuration>("agentd.configure");
    const items = now?.approvals.map((label) => ({ label, description: label === now.approval ? "in use" : "", detail: approvals[label] }));
    const picked = items && (await window.showQuickPick(items, { title: "Approval mode", placeHolder: "For the next runs in this window" }));
    if (picked) {
      await this.switch({ approval: picked.label });
    }
  }

  private async switch(to: Argument): Promise<void> {
    if (await this.server.execute("agentd.configure", to)) {
      Object.assign(this.server.switched, to);
      await this.refresh();
    }
  }
}

/** Lets the user pick one of the names, or type another. */
export function pickModel(names: Promise<string[]>, current?: string, ...more: QuickPickItem[]): Promise<string | undefined> {
  const pick = window.createQuickPick<QuickPickItem & { name?: string }>();
  let listed = current ? [current] : [];
  const fill = () => {
    const typed = pick.value.trim();
    pick.items = [
      ...listed.map((name) => ({ name, label: inert(name), description: name === current ? "in use" : "" })),
      ...(typed && !listed.includes(typed) ? [{ name: typed, label: inert(typed), description: "as typed" }] : []),
      ...more,
    ];
  };
  Object.assign(pick, { title: "Choose a model", placeholder: "Pick a model, or type its name", busy: true, ignoreFocusOut: true });
  void names
    .then((all) => (listed = [...new Set([...listed, ...all])]), (error: unknown) => (pick.placeholder = `Type the model's name. There is no list: ${messageOf(error)}`))
    .then(() => {
      pick.busy = false;
      fill();
    });
  pick.onDidChangeValue(fill);
  fill();
  pick.show();
  return new Promise((resolve) => {
    pick.onDidAccept(() => {
      const [item] = pick.selectedItems;
      if (item) {
        resolve(item.name ?? item.label);
        pick.hide();
      }
    });
    pick.onDidHide(() => {
      resolve(undefined);
      pick.dispose();
    });
  });
}
