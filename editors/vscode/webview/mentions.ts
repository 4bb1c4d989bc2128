// The list of files that opens when the user types @ in the input box.

import type { NamedPlace } from "../src/panel/messages";
import { fill, h, icon, withProperties } from "./dom";
import { host } from "./host";

export class Mentions {
  readonly element = withProperties(h("ul", "mentions"), { id: "mentions", role: "listbox", ariaLabel: "Files", hidden: true });

  private files: NamedPlace[] = [];
  private active = 0;
  private timer?: number;

  constructor(private readonly input: HTMLTextAreaElement, private readonly attach: (file: NamedPlace) => void) {
    input.setAttribute("aria-controls", this.element.id);
    input.addEventListener("blur", () => this.show([]));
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
      this.show([]);
    } else {
      this.timer = setTimeout(() => host.postMessage({ type: "files", query }), 80);
    }
  }

  offer(query: string, files: NamedPlace[]): void {
    if (query === this.query) {
      this.show(files);
    }
  }

  /** Reports whether the key was meant for the list. */
  press(key: string): boolean {
    const { files, active } = this;
    const actions: Record<string, (() => void) | undefined> = {
      ArrowDown: () => this.show(files, (active + 1) % files.length),
      ArrowUp: () => this.show(files, (active + files.length - 1) % files.length),
      Enter: () => this.pick(active),
      Tab: () => this.pick(active),
      Escape: () => this.show([]),
    };
    const action = files.length > 0 ? actions[key] : undefined;
    action?.();
    return action !== undefined;
  }

  private pick(index: number): void {
    const [file, query] = [this.files[index], this.query];
    this.show([]);
    if (file && query !== undefined) {
      const end = this.input.selectionStart;
      this.input.setRangeText(`${file.name} `, end - query.length - 1, end, "end");
      this.attach(file);
    }
  }

  private show(files: NamedPlace[], active = 0): void {
    [this.files, this.active, this.element.hidden] = [files, active, files.length === 0];
    fill(this.element, files.map(({ name, folder, range }, i) =>
      withProperties(h("li", "line", icon(range ? "selection" : "file"), h("span", "clip", name), h("span", "faint clip grow", folder)), {
        id: `mention-${i}`,
        role: "option",
        ariaSelected: String(i === active),
        onmousedown: (event) => {
          event.preventDefault(); // the input box keeps the focus
          this.pick(i);
        },
      }),
    ));
    this.input.setAttribute("aria-activedescendant", files.length > 0 ? `mention-${active}` : "");
  }
}
