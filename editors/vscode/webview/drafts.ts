// Keeps each draft with the session that it was typed for, so that none is sent to another run.

import type { Addressee } from "../src/panel/messages";
import { joined } from "../src/words";
import { type Draft, type Stored, host } from "./host";

const blank: Draft = { prompt: "", context: [] };

export class Drafts {
  /** Whose draft is in the box. Until the extension says so, it is that of the session from before the reload. */
  private owner?: string;
  private readonly parked: Map<string, Draft>;

  constructor(parked: Stored["parked"]) {
    this.parked = new Map(parked);
  }

  /** Empty for a new session. */
  get session(): string {
    return this.owner ?? "";
  }

  /** Returns the draft that is to take the place of the one in the box, unless that stays. */
  turnTo({ session, continues }: Addressee, inBox: Draft): Draft | undefined {
    const left = this.owner;
    this.owner = session;
    if (left === undefined || left === session) {
      return undefined;
    }
    const waiting = this.parked.get(session);
    this.parked.delete(session);
    if (left === continues) {
      return waiting && merged(waiting, inBox);
    }
    this.park(left, inBox);
    return waiting ?? blank;
  }

  /** Puts a draft in front of the one that a session has, if any. */
  park(session: string, draft: Draft): void {
    if (draft.prompt !== "" || draft.context.length > 0) {
      this.parked.set(session, merged(draft, this.parked.get(session) ?? blank));
    }
  }

  /** Has all drafts outlast a reload of the window. */
  store(inBox: Draft): void {
    host.setState({ ...storable(inBox), parked: [...this.parked].map(([session, draft]) => [session, storable(draft)]) });
  }
}

function merged(first: Draft, second: Draft): Draft {
  return { prompt: joined("\n", first.prompt, second.prompt), context: [...first.context, ...second.context] };
}

/** The drafts are stored at each key, which a pasted image is too large for. */
function storable({ prompt, context }: Draft): Draft {
  return { prompt, context: context.filter((item) => "uri" in item) };
}
