// A list above the input box that completes what is being typed. The box keeps the focus.

import { type Child, fill, h, withProperties } from "./dom";

export interface Suggestion {
  label: Child[];
  title?: string;
  accept(): void;
}

export class Suggestions {
  readonly element: HTMLElement;

  private items: Suggestion[] = [];
  private active = 0;

  constructor(private readonly input: HTMLTextAreaElement, id: string, ariaLabel: string) {
    // A list that scrolls would otherwise be a stop for Tab.
    this.element = withProperties(h("ul", `suggestions ${id}`), { id, role: "listbox", ariaLabel, hidden: true, tabIndex: -1 });
    this.element.onmousedown = (event) => event.preventDefault();
    input.addEventListener("blur", () => this.show([]));
  }

  /** Reports whether the key was meant for the list. */
  press(key: string): boolean {
    const { items, active } = this;
    const actions: Record<string, (() => void) | undefined> = {
      ArrowDown: () => this.show(items, (active + 1) % items.length),
      ArrowUp: () => this.show(items, (active + items.length - 1) % items.length),
      Enter: () => this.accept(active),
      Tab: () => this.accept(active),
      Escape: () => this.show([]),
    };
    const action = items.length > 0 ? actions[key] : undefined;
    action?.();
    return action !== undefined;
  }

  /** The index of the item that Enter would accept, or -1. */
  get chosen(): number {
    return this.items.length > 0 ? this.active : -1;
  }

  show(items: Suggestion[], active = 0): void {
    // Another list may be the one that the box points to.
    if (items.length === 0 && this.items.length === 0) {
      return;
    }
    this.items = items;
    this.active = active;
    const options = items.map(({ label, title = "" }, i) =>
      withProperties(h("li", "line", ...label), { id: `${this.element.id}-${i}`, role: "option", title, ariaSelected: String(i === active), onmousedown: () => this.accept(i) }),
    );
    fill(this.element, options);
    this.element.hidden = items.length === 0;
    options[active]?.scrollIntoView({ block: "nearest" });
    this.input.setAttribute("aria-controls", this.element.id);
    this.input.setAttribute("aria-activedescendant", options[active]?.id ?? "");
  }

  private accept(index: number): void {
    const item = this.items[index];
    this.show([]);
    item?.accept();
  }
}
