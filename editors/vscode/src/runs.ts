// Which runs are going, which questions are open, and which session the panel shows.

import { type Disposable, EventEmitter } from "vscode";
import { Conversation, replayed } from "./conversation";
import type { Question, Replay, SessionEvent } from "./protocol";
import type { Server } from "./server";

export class Runs {
  private readonly going = new Map<string, Conversation>();
  private readonly changed = new EventEmitter<void>();
  private current?: Conversation;
  /** A session that another process is running, whose events do not come here. */
  private elsewhere?: Conversation;

  readonly onChange = this.changed.event;

  constructor(private readonly server: Server) {}

  /** The sessions that are running, the newest last. */
  get running(): Conversation[] {
    return [...this.going.values()];
  }

  /** Undefined stands for a new session. */
  get shown(): Conversation | undefined {
    return this.current;
  }

  /** The open questions. That of the session in the panel comes first. */
  get questions(): Question[] {
    return [...new Set([this.current, ...this.running])].flatMap((conversation) => conversation?.progress?.question ?? []);
  }

  /** Calls back once, when the question is no longer open. */
  whenClosed(question: Question, callback: () => void): Disposable {
    const listener = this.onChange(() => {
      if (!this.questions.includes(question)) {
        listener.dispose();
        callback();
      }
    });
    return listener;
  }

  follow({ session, event, attached }: SessionEvent): void {
    if (event.type === "start") {
      if (this.current?.session !== session || this.current === this.elsewhere || attached) {
        this.current = new Conversation(session);
        void this.loadPast(this.current, attached);
      }
      this.going.set(session, this.current);
    }
    this.going.get(session)?.follow(event);
    if (event.type === "result") {
      this.going.delete(session);
    }
    this.changed.fire();
  }

  /** The server is gone. */
  interrupt(): void {
    this.going.forEach((conversation) => conversation.interrupt());
    this.going.clear();
    this.changed.fire();
  }

  async show(session?: string): Promise<void> {
    const stored = session === undefined || this.going.has(session) ? undefined : await this.load(session);
    this.current = this.going.get(session ?? "") ?? stored;
    this.changed.fire();
  }

  /** Sends the user's message by this command, and shows it until it has reached a model that is at work. */
  async send(command: string, argument: { prompt: string; session?: string }): Promise<boolean> {
    const progress = this.going.get(argument.session ?? "")?.progress;
    progress?.queued.push(argument.prompt.trim());
    this.changed.fire();
    const sent = (await this.server.execute(command, argument)) !== undefined;
    if (!sent) {
      progress?.queued.pop();
    } else if (this.elsewhere && this.elsewhere === this.current && !this.going.has(this.elsewhere.session)) {
      this.elsewhere.note("send", `Sent: ${argument.prompt}`);
    }
    this.changed.fire();
    return sent;
  }

  private async load(session: string): Promise<Conversation | undefined> {
    const replay = await this.server.execute<Replay>("agentd.replay", { session });
    const conversation = replay && replayed(replay.session, replay.events);
    if (conversation && replay.state === "running") {
      [conversation.progress, this.elsewhere] = [undefined, conversation];
      conversation.note("terminal", "Another process is running this session. A message from here steers it. Pick the session again to see what is new.");
    }
    conversation?.interrupt();
    return conversation;
  }

  /** Of a run that has just started, every event comes live. Of one that was attached to, only the rest. */
  private async loadPast(conversation: Conversation, attached = false): Promise<void> {
    const { session } = conversation;
    const events = (await this.server.execute<Replay>("agentd.replay", { session }))?.events ?? [];
    const past = replayed(session, attached ? events : events.slice(0, events.findLastIndex(({ type }) => type === "start")));
    if (!attached) {
      past.interrupt();
    }
    conversation.prepend(past);
    this.changed.fire();
  }
}
