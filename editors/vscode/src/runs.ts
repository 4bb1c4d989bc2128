// Which runs are going, which questions are open, and which session the panel shows.

import { Disposable, EventEmitter, type Memento, window } from "vscode";
import type { Patch, Question, Row, Snapshot, Summary } from "./protocol";
import type { Server } from "./server";
import { SessionView } from "./view";

/** Under this key, the session in the panel outlasts a reload of the window. */
const shownKey = "shownSession";

/** The rows that a patch brought, and those whose place they took. */
export interface RowChange {
  view: SessionView;
  rows: Row[];
  replaced: Row[];
}

export class Runs {
  private readonly going = new Map<string, SessionView>();
  private current?: SessionView;
  /** The session for the panel. It is ahead of `current` while its snapshot is on the way. */
  private wanted?: string;
  /** The user asked for that session, as opposed to its coming with a run's start or a reload. */
  private picked = false;
  /** The sessions whose snapshots have been asked for, and are on the way. */
  private readonly requested = new Set<string>();
  /** The last snapshot, whose session the server takes for the one in the panel. */
  private turnedTo?: SessionView;
  private summaries: Summary[] = [];
  private readonly changed = new EventEmitter<void>();
  private readonly started = new EventEmitter<void>();
  private readonly asked = new EventEmitter<Question>();
  private readonly rowsChanged = new EventEmitter<RowChange>();

  /** The session that the panel showed before the window was loaded. */
  readonly restored?: string;
  readonly onChange = this.changed.event;
  /** A run has started, or the daemon has passed one to this editor. */
  readonly onStart = this.started.event;
  /** A question has opened. */
  readonly onQuestion = this.asked.event;
  /** A run of this editor's has new rows. A snapshot has none, since it tells of the past. */
  readonly onRows = this.rowsChanged.event;

  constructor(private readonly server: Server, private readonly storage: Memento) {
    this.restored = storage.get(shownKey);
    this.wanted = this.restored;
  }

  register(): Disposable {
    return Disposable.from(
      this.server.onClient((client) => client.onNotification("agentd/view", this.receive.bind(this))),
      this.server.onClient((client) => client.onNotification("agentd/runs", this.receiveList.bind(this))),
      this.server.onLaunched(() => this.wanted && this.server.query("agentd.view", { session: this.wanted })),
      this.server.onEnded(this.disconnect.bind(this)),
      window.onDidChangeWindowState(({ focused }) => focused && this.catchUp()),
    );
  }

  /** The sessions that are running here, the newest last. */
  get running(): SessionView[] {
    return [...this.going.values()];
  }

  /** Undefined stands for a new session. */
  get shown(): SessionView | undefined {
    return this.current;
  }

  /** The user has turned the panel to the session that it shows. */
  get shownByChoice(): boolean {
    return this.picked;
  }

  /** The run that a command means if it names none: the one in the panel, or else the newest. */
  get foremost(): SessionView | undefined {
    return this.current?.runsHere ? this.current : this.running.at(-1);
  }

  /** The workspace's runs in any process, and its copies that have not been applied, the newest first. */
  get listed(): Summary[] {
    return this.summaries;
  }

  /** How many runs are going here. A later attempt is only in the list, until the panel has shown it. */
  get busy(): number {
    const unseen = this.summaries.filter(({ session, state, elsewhere, attempt }) => attempt && state !== "idle" && !elsewhere && !this.viewOf(session));
    return this.going.size + unseen.length;
  }

  /** The open questions. That of the session in the panel comes first. */
  get questions(): Question[] {
    const others = this.running.filter((view) => view !== this.current);
    const views = this.current?.runsHere ? [this.current, ...others] : others;
    return views.flatMap(({ status }) => status.question ?? []);
  }

  /** The question that the keys answer. That of an isolated run is not at the code, so it counts only while the panel shows the run. */
  get questionForKeys(): Question | undefined {
    return this.questions.find((question) => {
      const asker = this.askerOf(question);
      return asker === this.current || !asker?.status.copy;
    });
  }

  /** Only a session that runs here or is in the panel has a view. */
  viewOf(session: string): SessionView | undefined {
    return this.going.get(session) ?? (this.current?.session === session ? this.current : undefined);
  }

  askerOf({ id }: Question): SessionView | undefined {
    return this.running.find(({ status }) => status.question?.id === id);
  }

  isOpen(question: Question): boolean {
    return this.questions.some(({ id }) => id === question.id);
  }

  /** Calls back once, when the question is no longer open. */
  whenClosed(question: Question, callback: () => void): Disposable {
    const listener = this.onChange(() => {
      if (!this.isOpen(question)) {
        listener.dispose();
        callback();
      }
    });
    return listener;
  }

  /** Puts a session in the panel, or else makes room for a new one. */
  async show(session?: string): Promise<void> {
    this.want(session);
    this.picked = true;
    if (session === undefined) {
      this.current = undefined;
      this.changed.fire();
      return;
    }
    this.requested.add(session);
    const found = await this.server.execute("agentd.view", { session });
    this.requested.delete(session);
    if (!found && this.wanted === session) {
      this.want(this.current?.session);
    }
  }

  /** Asks anew for an idle session in the panel, which another window or a terminal may have gone on with. */
  async catchUp(): Promise<void> {
    const { current } = this;
    if (current?.status.state === "idle" && current.session === this.wanted) {
      await this.server.query("agentd.view", { session: current.session });
    }
  }

  private want(session?: string): void {
    this.wanted = session;
    void this.storage.update(shownKey, session);
  }

  private receive(update: Snapshot | Patch): void {
    const { session } = update;
    const view = update.snapshot ? new SessionView(update) : this.viewOf(session);
    if (!view) {
      return;
    }
    const wasGoing = this.going.has(session);
    const lastQuestion = this.going.get(session)?.status.question;
    const replaced = update.snapshot ? [] : view.patch(update);

    if (view.runsHere) {
      this.going.set(session, view);
    } else {
      this.going.delete(session);
    }
    const starts = view.runsHere && !wasGoing;
    const unasked = update.snapshot === true && !this.requested.has(session);
    const wins = unasked && this.isWinner(view);
    const takesPanel = (unasked && starts) || (wins && this.wanted === this.turnedTo?.session);
    if (update.snapshot) {
      this.turnedTo = view;
    }
    if (takesPanel && session !== this.wanted) {
      this.want(session);
      this.picked = false;
    }
    if (session === this.wanted) {
      if (update.snapshot && this.current?.session === session) {
        view.succeed(this.current);
      }
      this.current = view;
    }

    this.changed.fire();
    if (starts) {
      this.started.fire();
    }
    if (wasGoing && !update.snapshot && update.rows) {
      this.rowsChanged.fire({ view, rows: update.rows, replaced });
    }
    if (wins) {
      this.rowsChanged.fire({ view, rows: view.rows.slice(-1), replaced: [] });
    }
    const { question } = view.status;
    if (view.runsHere && question && question.id !== lastQuestion?.id) {
      this.asked.fire(question);
    }
  }

  /** The server turns from one attempt to another of its own accord only once they are settled. */
  private isWinner({ session, status }: SessionView): boolean {
    const fromAttempt = this.turnedTo?.status.attempt !== undefined && this.turnedTo.session !== session;
    return fromAttempt && status.state === "idle" && status.attempt !== undefined;
  }

  private receiveList({ runs }: { runs: Summary[] }): void {
    this.summaries = runs;
    this.changed.fire();
  }

  private disconnect(): void {
    this.current?.disconnect();
    this.going.clear();
    this.summaries = [];
    this.changed.fire();
  }
}
