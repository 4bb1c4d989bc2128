// Which runs are going, which questions are open, and which session the panel shows.

import { Disposable, EventEmitter, type Memento, window } from "vscode";
import type { Patch, Question, Row, Snapshot } from "./protocol";
import type { Server } from "./server";
import { SessionView } from "./view";

/** Under this key, the session in the panel outlasts a reload of the window. */
const shownKey = "shownSession";

/** The rows that a patch brought, and those whose place they took. */
export interface RowChange {
  session: string;
  rows: Row[];
  replaced: Row[];
}

export class Runs {
  private readonly going = new Map<string, SessionView>();
  private current?: SessionView;
  /** The session for the panel. It is ahead of `current` while its snapshot is on the way. */
  private wanted?: string;
  private readonly changed = new EventEmitter<void>();
  private readonly started = new EventEmitter<void>();
  private readonly asked = new EventEmitter<Question>();
  private readonly rowsChanged = new EventEmitter<RowChange>();

  readonly onChange = this.changed.event;
  /** A run has started, or the daemon has passed one to this editor. */
  readonly onStart = this.started.event;
  /** A question has opened. */
  readonly onQuestion = this.asked.event;
  /** A run of this editor's has new rows. A snapshot has none, since it tells of the past. */
  readonly onRows = this.rowsChanged.event;

  constructor(private readonly server: Server, private readonly storage: Memento) {
    this.wanted = storage.get(shownKey);
  }

  register(): Disposable {
    return Disposable.from(
      this.server.onClient((client) => client.onNotification("agentd/view", this.receive.bind(this))),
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

  /** The open questions. That of the session in the panel comes first. */
  get questions(): Question[] {
    const others = this.running.filter((view) => view !== this.current);
    const views = this.current?.runsHere ? [this.current, ...others] : others;
    return views.flatMap(({ status }) => status.question ?? []);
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
    if (session === undefined) {
      this.current = undefined;
      this.changed.fire();
      return;
    }
    const found = await this.server.execute("agentd.view", { session });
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
    if (starts) {
      this.want(session);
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
      this.rowsChanged.fire({ session, rows: update.rows, replaced });
    }
    const { question } = view.status;
    if (view.runsHere && question && question.id !== lastQuestion?.id) {
      this.asked.fire(question);
    }
  }

  private viewOf(session: string): SessionView | undefined {
    return this.going.get(session) ?? (this.current?.session === session ? this.current : undefined);
  }

  private disconnect(): void {
    this.current?.disconnect();
    this.going.clear();
    this.changed.fire();
  }
}
