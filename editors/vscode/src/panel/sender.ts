// Sends the messages that are typed in the panel, one after the other.

import { type Disposable, workspace } from "vscode";
import { namesImage } from "../images";
import { type Argument, type PastedImage, type Place, guidance } from "../protocol";
import type { Runs } from "../runs";
import type { Server } from "../server";
import type { Attachment, Message } from "./messages";

/** Where messages go. A new conversation has no session until its first message has been sent. */
interface Conversation {
  session?: string;
}

export class Sender {
  private queue: Promise<unknown> = Promise.resolve();
  /** Shared by all messages that are typed before the panel shows the session that the first one starts. */
  private fresh: Conversation = {};

  constructor(private readonly server: Server, private readonly runs: Runs) {}

  register(): Disposable {
    return this.runs.onChange(() => {
      if (this.runs.shown) {
        this.fresh = {};
      }
    });
  }

  /** Reports whether the message was sent. If not, the user has been told why. */
  send(message: Message): Promise<boolean> {
    const { shown } = this.runs;
    const conversation = shown ? { session: shown.session } : this.fresh;
    const sent = this.queue.then(() => this.deliver(message, conversation));
    this.queue = sent.catch(() => undefined);
    return sent;
  }

  private async deliver({ prompt, context, auto, question }: Message, conversation: Conversation): Promise<boolean> {
    const argument = { prompt, session: conversation.session, context: context.map(forServer) };
    if (question) {
      // Guidance takes no context, so that goes ahead of it.
      const ready = context.length === 0 || (await this.server.execute("agentd.steer", { ...argument, prompt: "My next message is about what I have attached here." }));
      return Boolean(ready) && (await this.server.execute("agentd.choose", { prompt, question, choice: guidance })) !== undefined;
    }
    const result = await this.server.execute<{ session: string }>(auto ? "agentd.auto" : "agentd.send", inFolderOfFirstFile(argument));
    conversation.session ??= result?.session;
    // The message may have gone to a run that another window has started since.
    await this.runs.catchUp();
    return result !== undefined;
  }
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
