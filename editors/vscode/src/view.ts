// The extension's copy of what the server has worked out to show for a session.

import type { Patch, Plan, Row, Snapshot, Status, Totals } from "./protocol";

export class SessionView {
  readonly session: string;
  readonly workspace: string;
  readonly rows: Row[];
  status: Status;
  totals: Totals;
  plan?: Plan;
  /** The rows before this one are as the panel last saw them. */
  unchanged = 0;

  constructor(snapshot: Snapshot) {
    this.session = snapshot.session;
    this.workspace = snapshot.workspace;
    this.rows = snapshot.rows ?? [];
    this.status = snapshot.status;
    this.totals = snapshot.totals;
    this.plan = snapshot.plan;
  }

  /** A run is going, and it is this editor's to answer for. */
  get runsHere(): boolean {
    return this.status.state !== "idle" && !this.status.elsewhere;
  }

  /** Applies a patch, and returns the rows that it replaced. */
  patch({ from, rows = [], append, status, totals, plan }: Patch): Row[] {
    this.status = status ?? this.status;
    this.totals = totals ?? this.totals;
    this.plan = plan ?? this.plan;
    const replaced = from === undefined ? [] : this.replaceRows(from, rows);
    const last = this.rows.at(-1);
    if (append && last) {
      this.replaceRows(this.rows.length - 1, [{ ...last, text: last.text + append }]);
    }
    return replaced;
  }

  /** Takes over from an older view of the same session, so that the panel keeps the rows that both have. */
  succeed(older: SessionView): void {
    // A snapshot shortens the output of old calls.
    const outline = (row?: Row) => JSON.stringify(row, (key, value: unknown) => (key === "output" ? undefined : value));
    while (this.unchanged < older.unchanged && outline(this.rows[this.unchanged]) === outline(older.rows[this.unchanged])) {
      this.unchanged++;
    }
  }

  /** The server is gone, so nothing is known to run any more. */
  disconnect(): void {
    const { title, approval, queued, outcome } = this.status;
    this.status = { state: "idle", title, approval, queued, outcome };
  }

  private replaceRows(from: number, rows: Row[]): Row[] {
    const replaced = this.rows.splice(from);
    for (const row of rows) {
      this.rows.push(row);
    }
    this.unchanged = Math.min(this.unchanged, from);
    return replaced;
  }
}
