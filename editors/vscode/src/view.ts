// The extension's copy of what the server has worked out to show for a session.

import type { Patch, Plan, Row, Snapshot, Status, Totals } from "./protocol";

export class SessionView {
  readonly session: string;
  readonly workspace: string;
  readonly rows: Row[];
  status: Status;
  totals: Totals;
  plan?: Plan;
  /** The rows before this one are as the panel last saw them, but for `appended`. */
  unchanged = 0;
  /** What the last of those rows has grown by. A long text is not sent again for each piece. */
  appended = "";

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

  /** A plan is being made, or waits to be started. */
  get plans(): boolean {
    return this.status.planning === true || this.status.proposed === true;
  }

  /** The reasoning that is streaming now, if any. */
  get reasoning(): string | undefined {
    const last = this.rows.at(-1);
    return last?.kind === "reasoning" && this.status.state === "running" && !this.status.retry ? last.text : undefined;
  }

  /** Applies a patch, and returns the rows that it replaced. */
  patch({ from, rows = [], append, status, totals, plan }: Patch): Row[] {
    this.status = status ?? this.status;
    this.totals = totals ?? this.totals;
    this.plan = plan ?? this.plan;
    const replaced = from === undefined ? [] : this.replaceRows(from, rows);
    const last = this.rows.at(-1);
    if (append && last) {
      this.rows[this.rows.length - 1] = { ...last, text: last.text + append };
      if (this.unchanged === this.rows.length) {
        this.appended += append;
      }
    }
    return replaced;
  }

  /** The panel has been sent all that there is. */
  markSeen(): void {
    this.unchanged = this.rows.length;
    this.appended = "";
  }

  /** Takes over from an older view of the same session, so that the panel keeps the rows that both have. */
  succeed(older: SessionView): void {
    const seen = older.appended ? older.unchanged - 1 : older.unchanged;
    // A snapshot shortens old output and old reasoning. That of the last row may have grown instead.
    const outline = ({ rows }: SessionView, index: number) => {
      const shortened = rows[index]?.kind === "reasoning" && index < older.rows.length - 1 ? "text" : "output";
      return JSON.stringify(rows[index], (key, value: unknown) => (key === shortened ? undefined : value));
    };
    while (this.unchanged < seen && outline(this, this.unchanged) === outline(older, this.unchanged)) {
      this.unchanged++;
    }
  }

  /** The server is gone, so nothing is known to run any more. */
  disconnect(): void {
    const { title, approval, queued, outcome, proposed, copy } = this.status;
    this.status = { state: "idle", title, approval, queued, outcome, proposed, copy };
  }

  private replaceRows(from: number, rows: Row[]): Row[] {
    const replaced = this.rows.splice(from);
    for (const row of rows) {
      this.rows.push(row);
    }
    if (from < this.unchanged) {
      this.unchanged = from;
      this.appended = "";
    }
    return replaced;
  }
}
