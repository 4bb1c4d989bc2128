// Offers the commands when a message starts with "/".

import type { Command } from "../src/protocol";
import { joined } from "../src/words";
import { h } from "./dom";
import { host } from "./host";
import { Suggestions } from "./suggestions";

export class Commands {
  readonly list: Suggestions;

  private known: Command[] = [];
  private offered: Command[] = [];
  /** The commands are fetched anew for each name that the user begins, since the user's own are files that can change. */
  private fetched = false;

  constructor(private readonly input: HTMLTextAreaElement, private readonly onChange: () => void) {
    this.list = new Suggestions(input, "commands", "Commands");
  }

  /** The box holds the whole name of the command that the list points to, so Enter can send it. */
  get complete(): boolean {
    return this.input.value === `/${this.offered[this.list.chosen]?.name ?? ""}`;
  }

  /** What lies between the leading "/" and the caret, while that is one word. */
  private get query(): string | undefined {
    const { value, selectionStart } = this.input;
    return /^\/([^\s/]*)$/.exec(value.slice(0, selectionStart))?.[1]?.toLowerCase();
  }

  /** The text has changed. */
  typed(): void {
    const naming = this.query !== undefined;
    if (naming && !this.fetched) {
      host.postMessage({ type: "commands" });
    }
    this.fetched = naming;
    this.draw();
  }

  offer(commands: Command[]): void {
    // Drawing the same again would lose the user's place in the list.
    if (JSON.stringify(commands) !== JSON.stringify(this.known)) {
      this.known = commands;
      this.draw();
    }
  }

  private draw(): void {
    const { query } = this;
    this.offered = query === undefined || !this.input.matches(":focus") ? [] : matching(this.known, query);
    this.list.show(this.offered.map(({ name, description, arguments: hint }) => ({
      label: [h("span", "name clip", `/${name}`), h("span", "faint clip grow", description)],
      title: joined("\n", joined(" ", `/${name}`, hint), description),
      accept: () => this.insert(name),
    })));
  }

  private insert(name: string): void {
    const begun = /^\/\S* ?/.exec(this.input.value)?.[0] ?? "";
    this.input.setRangeText(`/${name} `, 0, begun.length, "end");
    this.onChange();
  }
}

/** The command of that very name comes first, then those that start so, then those that have it inside. */
function matching(commands: Command[], query: string): Command[] {
  const rank = ({ name }: Command) => Number(name.toLowerCase() === query) + Number(name.toLowerCase().startsWith(query));
  return commands.filter(({ name }) => name.toLowerCase().includes(query)).sort((a, b) => rank(b) - rank(a));
}
