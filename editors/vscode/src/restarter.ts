// Restarts the server when something changes that it takes only at its start.

import { Disposable, type SecretStorage, workspace } from "vscode";
import type { Runs } from "./runs";
import type { Server } from "./server";

export class Restarter {
  private due = false;

  constructor(private readonly server: Server, private readonly runs: Runs) {}

  register(secrets: SecretStorage): Disposable {
    return Disposable.from(
      this.runs.onChange(this.restartIfDue.bind(this)),
      secrets.onDidChange(this.request.bind(this)),
      workspace.onDidChangeConfiguration((change) => {
        if (["path", "settings", "daemon"].some((name) => change.affectsConfiguration(`agentd.${name}`))) {
          this.request();
        }
      }),
    );
  }

  /** A restart would have to wait. */
  get busy(): boolean {
    return this.runs.busy > 0;
  }

  request(): void {
    this.due = workspace.isTrusted;
    this.restartIfDue();
  }

  /** A restart would stop the runs, so it waits for them. */
  private restartIfDue(): void {
    if (this.due && !this.busy) {
      this.due = false;
      void this.server.restart();
    }
  }
}
