// Offers files when the user types @ in the input box.

import type { NamedPlace } from "../src/panel/messages";
import { h, icon } from "./dom";
import { host } from "./host";
import { Suggestions } from "./suggestions";

export class Mentions {
  readonly list: Suggestions;

  private timer?: number;

  constructor(private readonly input: HTMLTextAreaElement, private readonly attach: (file: NamedPlace) => void) {
    this.list = new Suggestions(input, "mentions", "Files");
  }

  /** What follows the @ just before the caret. */
  private get query(): string | undefined {
    const { value, selectionStart } = this.input;
    return /(?:^|\s)@(\S*)$/.exec(value.slice(Math.max(0, selectionStart - 200), selectionStart))?.[1];
  }

  /** The text has changed. */
  typed(): void {
    const { query } = this;
    clearTimeout(this.timer);
    if (query === undefined) {
      this.list.show([]);
    } else {
      this.timer = setTimeout(() => host.postMessage({ type: "files", query }), 80);
    }
  }

  offer(query: string, files: NamedPlace[]): void {
    if (query === this.query) {
      this.list.show(files.map((file) => ({
        label: [icon(file.range ? "selection" : "file"), h("span", "clip", file.name), h("span", "faint clip grow", file.folder)],
        accept: () => this.insert(file),
      })));
    }
  }

  private insert(file: NamedPlace): void {
    const { query } = this;
    if (query !== undefined) {
      const end = this.input.selectionStart;
      this.input.setRangeText(`${file.name} `, end - query.length - 1, end, "end");
      this.attach(file);
    }
  }
}
