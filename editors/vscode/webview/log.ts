// The scrolling list of rows. It holds only the end of a long session, and more on request.

import type { Row } from "../src/protocol";
import { count } from "../src/words";
import { button, h, iconButton, withProperties } from "./dom";
import { host } from "./host";
import { morph } from "./morph";
import { Reasoning } from "./reasoning";
import { renderRow } from "./rows";

const mostRows = 300;

export class Log {
  private readonly rows = h("div", "rows");
  private readonly more = button("plain more", () => host.postMessage({ type: "earlier", before: this.first }));
  private readonly scroller = withProperties(h("div", "scroller", this.more, this.rows), { role: "log", ariaLabel: "Conversation", ariaLive: "off", tabIndex: 0 });
  private readonly down = iconButton("arrow-down", "Go to the end", () => {
    this.toEnd();
    this.focus(); // the button is about to go
  });
  readonly element = h("main", "log", this.scroller, this.down);

  /** The index in the session of the first row here. */
  private first = 0;
  private session = "";
  /** The row that each element shows. */
  private readonly drawn = new WeakMap<Element, Row>();
  /** The end stays in view until the user scrolls up. */
  private following = true;

  constructor() {
    this.down.hidden = true;
    let last = 0;
    this.scroller.onscroll = () => {
      const { scrollTop, scrollHeight, clientHeight } = this.scroller;
      this.following = scrollHeight - scrollTop - clientHeight < 24 || (this.following && scrollTop >= last);
      this.down.hidden = this.following;
      last = scrollTop;
    };
    // What the user unfolds must not be scrolled away.
    this.rows.onclick = ({ target }) => {
      this.following &&= !(target instanceof Element && target.closest("details:not([open]) > summary") && !target.closest(".link"));
    };
    const resized = new ResizeObserver(() => this.follow());
    resized.observe(this.scroller);
    resized.observe(this.rows);
  }

  update(session: string, from: number, rows: Row[], keep: boolean): void {
    if (!keep || from < this.first) {
      this.following ||= session !== this.session || !keep;
      this.rows.replaceChildren();
      this.first = from;
    }
    this.session = session;
    const present = [...this.rows.children].slice(from - this.first);
    present.slice(rows.length).forEach((old) => old.remove());
    for (const [i, row] of rows.entries()) {
      const old = present[i];
      if (old) {
        this.redraw(old, row);
      } else {
        this.rows.append(this.render(row));
      }
    }
    for (; this.following && this.rows.children.length > mostRows; this.first++) {
      this.rows.firstElementChild?.remove();
    }
    this.labelMore();
    this.follow();
  }

  /** Adds to the text of the row with this index in the session. */
  grow(index: number, piece: string): void {
    const element = this.rows.children[index - this.first];
    const before = element && this.drawn.get(element);
    if (!before) {
      return;
    }
    const row = { ...before, text: before.text + piece };
    const reasoning = Reasoning.of(element);
    if (reasoning) {
      reasoning.grow(piece);
      this.drawn.set(element, row);
    } else {
      this.redraw(element, row);
    }
  }

  prepend(from: number, rows: Row[]): void {
    if (from + rows.length === this.first) {
      const fromEnd = this.scroller.scrollHeight - this.scroller.scrollTop;
      this.rows.prepend(...rows.map((row) => this.render(row)));
      [this.first, this.following] = [from, false];
      this.labelMore();
      this.scroller.scrollTop = this.scroller.scrollHeight - fromEnd;
    }
  }

  toEnd(): void {
    this.following = true;
    this.follow();
  }

  focus(): void {
    this.scroller.focus();
  }

  private render(row: Row): HTMLElement {
    const element = renderRow(row, this.session);
    this.drawn.set(element, row);
    return element;
  }

  /** Changes as little as it can, so that what the user has selected or unfolded stays so. */
  private redraw(old: Element, row: Row): void {
    const before = this.drawn.get(old);
    if (JSON.stringify(before) === JSON.stringify(row)) {
      return;
    }
    const reasoning = Reasoning.of(old);
    if (reasoning && row.kind === "reasoning") {
      reasoning.update(row);
      this.drawn.set(old, row);
      return;
    }
    const fresh = this.render(row);
    if (before?.kind === "answer" && row.kind === "answer" && old.className === fresh.className) {
      morph(old, fresh);
      this.drawn.set(old, row);
      return;
    }
    if (old instanceof HTMLDetailsElement && fresh instanceof HTMLDetailsElement) {
      fresh.open = old.open;
    }
    old.replaceWith(fresh);
  }

  private follow(): void {
    // Text must not move while the user drags over it.
    if (this.following && !this.rows.matches(":active")) {
      this.scroller.scrollTop = this.scroller.scrollHeight;
    }
  }

  private labelMore(): void {
    withProperties(this.more, { hidden: this.first === 0, textContent: `Show earlier (${count(this.first, "row")})` });
  }
}
