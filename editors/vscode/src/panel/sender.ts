// Sends the messages that are typed in the panel, one after the other.

import { type Disposable, workspace } from "vscode";
import { namesImage } from "../images";
import { type Argument, type Kind, type PastedImage, type Place, guidance, isInquiry } from "../protocol";
import type { Runs } from "../runs";
import type { Server } from "../server";
import type { Addressee, Attachment, Message } from "./messages";
import type { NextRun } from "./next";
import type { Slash } from "./slash";

/** Where messages go. A new conversation has no session until its first message has been sent. */
interface Conversation {
  session?: string;
  /** How many of its messages are on their way. */
  sending: number;
}

const commandFor: Record<Kind, string> = { "": "agentd.send", plan: "agentd.plan", auto: "agentd.auto" };

export class Sender {
  private queue: Promise<unknown> = Promise.resolve();
  /** By the session that the panel showed. All messages typed there share one, so that they follow one that starts or changes the session. */
  private readonly conversations = new Map<string, Conversation>();
  private current: Addressee = { session: "" };
  /** The panel has shown no session since the window was loaded. */
  private fresh = true;

  constructor(private readonly server: Server, private readonly runs: Runs, private readonly next: NextRun, private readonly slash: Slash) {}

  get addressee(): Addressee {
    return this.current;
  }

  register(): Disposable {
    return this.runs.onChange(this.followPanel.bind(this));
  }

  /** Returns the message if it was not sent, with the session that it was meant for. The user has then been told why. */
  async send(message: Message): Promise<Message | undefined> {
    const conversation = this.conversationAt(message.session);
    conversation.sending++;
    const sent = this.queue.then(() => this.deliver(message, conversation)).finally(() => conversation.sending--);
    this.queue = sent.catch(() => undefined);
    return (await sent) ? undefined : { ...message, session: conversation.session ?? "" };
  }

  private conversationAt(shown: string): Conversation {
    const conversation = this.conversations.get(shown) ?? { session: shown || undefined, sending: 0 };
    this.conversations.set(shown, conversation);
    return conversation;
  }

  private followPanel(): void {
    const session = this.runs.shown?.session ?? "";
    const left = this.current.session;
    if (session === left) {
      return;
    }
    const conversation = this.conversationAt(left);
    // The snapshot of a new session can come before or after the answer to the message that started it.
    const startedFromBox = conversation.sending > 0 || conversation.session === session;
    const restored = this.fresh && session === this.runs.restored;
    const continues = restored || (startedFromBox && !this.runs.shownByChoice);
    this.current = { session, continues: continues ? left : undefined };
    this.conversations.delete(session);
    this.fresh = false;
  }

  private async deliver({ prompt, context, question }: Message, conversation: Conversation): Promise<boolean> {
    const argument = { prompt, session: conversation.session, context: context.map(forServer) };
    // Otherwise the server tells a command from a path, but it would not make the path an answer.
    if (question && !namesCommand(prompt)) {
      return this.answer(question, argument);
    }
    if (prompt.trimStart().startsWith("/")) {
      const outcome = await this.slash.run({ ...inFolderOfFirstFile(argument), prompt });
      if (outcome) {
        conversation.session = outcome.session || undefined;
      }
      return outcome !== undefined;
    }
    const result = await this.server.execute<{ session: string }>(this.commandIn(conversation), inFolderOfFirstFile(argument));
    conversation.session ??= result?.session;
    // The message may have gone to a run that another window has started since.
    await this.runs.catchUp();
    return result !== undefined;
  }

  private commandIn({ session }: Conversation): string {
    const view = session === undefined ? undefined : this.runs.viewOf(session);
    // A message that just misses the end of a planning run must not start a run that edits.
    if (view && view.status.state !== "idle") {
      return commandFor[view.status.planning ? "plan" : ""];
    }
    return commandFor[this.next.kind];
  }

  private async answer(question: string, argument: Argument): Promise<boolean> {
    // Guidance takes no context. To the model's own question, a steering message is an answer. To any other, the context goes ahead.
    if (argument.context?.length) {
      if (isInquiry(this.runs.questions.find(({ id }) => id === question))) {
        return (await this.server.execute("agentd.steer", argument)) !== undefined;
      }
      if (!(await this.server.execute("agentd.steer", { ...argument, prompt: "My next message is about what I have attached here." }))) {
        return false;
      }
    }
    return (await this.server.execute("agentd.choose", { prompt: argument.prompt, question, choice: guidance })) !== undefined;
  }
}

function namesCommand(prompt: string): boolean {
  return /^\s*\/[\w:-]+(\s|$)/.test(prompt);
}

function forServer(item: Attachment): Place | PastedImage {
  return "uri" in item ? { uri: item.uri, range: item.range } : item;
}

/** A new session starts in the folder of the document that it is about, and else in the first. An image can be anywhere. */
function inFolderOfFirstFile(argument: Argument): Argument {
  const first = argument.context?.find((item) => "uri" in item && !namesImage(item.uri));
  const rest = argument.context?.filter((item) => item !== first);
  const several = (workspace.workspaceFolders?.length ?? 0) > 1;
  return first && several && !argument.session ? { ...argument, ...first, context: rest } : argument;
}
