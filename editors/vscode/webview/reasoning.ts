// What the model thinks: one line with its latest words, which unfolds to all of it.

import type { Row } from "../src/protocol";
import { latestWords, visible } from "../src/text";
import { fill, h, icon, withProperties } from "./dom";

/** More characters than fit on the line of any panel. */
const mostLatest = 300;

const byElement = new WeakMap<Element, Reasoning>();

/** It changes in place, so that it stays open, and keeps the focus and a selection, while it grows. */
export class Reasoning {
  readonly element: HTMLDetailsElement;

  private readonly latest = withProperties(h("span"), { dir: "ltr" });
  private readonly remark = h("span", "faint aside");
  /** It has a block for each line, so that only the last is laid out again. It is empty while folded. */
  private readonly body = h("div", "thoughts verbatim");
  private text = "";

  static of(element: Element): Reasoning | undefined {
    return byElement.get(element);
  }

  constructor(row: Row) {
    // A screen reader would start again at each new word.
    const words = withProperties(h("span", "clip latest", this.latest), { ariaHidden: "true" });
    const summary = h("summary", "line", icon(row.icon ?? "lightbulb"), h("span", "verb", "Reasoning"), words, this.remark, icon("chevron-right"));
    this.element = withProperties(h("details", "call reasoning", summary, this.body), { ontoggle: () => this.drawBody() });
    byElement.set(this.element, this);
    this.update(row);
  }

  update({ text, remark }: Row): void {
    fill(this.remark, [remark]);
    this.remark.hidden = !remark;
    if (!text.startsWith(this.text)) {
      this.text = "";
      this.drawBody();
    }
    this.grow(text.slice(this.text.length));
  }

  grow(piece: string): void {
    this.text += piece;
    fill(this.latest, [latestWords(this.text, mostLatest)]);
    if (this.body.hasChildNodes()) {
      this.write(piece);
    }
  }

  private drawBody(): void {
    this.body.replaceChildren();
    if (this.element.open) {
      this.body.append(h("div"));
      this.write(this.text);
    }
  }

  private write(piece: string): void {
    const [first, ...rest] = visible(piece).split("\n");
    if (first) {
      this.body.lastElementChild?.append(first);
    }
    for (const line of rest) {
      this.body.append(h("div", "", line));
    }
  }
}
