// The scrolling list of rows. It holds only the end of a long session, and more on request.

import type { Row } from "../src/protocol";
import { count } from "../src/words";
import { button, h, iconButton, withProperties } from "./dom";
import { host } from "./host";
import { renderRow } from "./rows";

const mostRows = 300;

export class Log {
  private readonly rows = h("div", "rows");
  private readonly more = button("plain more", () => host.postMessage({ type: "earlier", before: this.first }));
  private readonly scroller = withProperties(h("div", "scroller", this.more, this.rows), { role: "log", ariaLabel: "Conversation", ariaLive: "off", tabIndex: 0 });
  private readonly down = iconButton("arrow-down", "Go to the end", () => this.toEnd());
  readonly element = h("main", "log", this.scroller, this.down);

  /** The index in the session of the first row here. */
  private first = 0;
  private session = "";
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
    const replaced = [...this.rows.children].slice(from - this.first);
    replaced.forEach((old) => old.remove());
    for (const [i, row] of rows.entries()) {
      const [old, fresh] = [replaced[i], renderRow(row, session)];
      if (old instanceof HTMLDetailsElement && fresh instanceof HTMLDetailsElement) {
        fresh.open = old.open;
      }
      this.rows.append(fresh);
    }
    for (; this.following && this.rows.children.length > mostRows; this.first++) {
      this.rows.firstElementChild?.remove();
    }
    this.labelMore();
    this.follow();
  }

  prepend(from: number, rows: Row[]): void {
    if (from + rows.length === this.first) {
      const fromEnd = this.scroller.scrollHeight - this.scroller.scrollTop;
      this.rows.prepend(...rows.map((row) => renderRow(row, this.session)));
      [this.first, this.following] = [from, false];
      this.labelMore();
      this.scroller.scrollTop = this.scroller.scrollHeight - fromEnd;
    }
  }

  toEnd(): void {
    this.following = true;
    this.follow();
  }

  private follow(): void {
    if (this.following) {
      this.scroller.scrollTop = this.scroller.scrollHeight;
    }
  }

  private labelMore(): void {
    withProperties(this.more, { hidden: this.first === 0, textContent: `Show earlier (${count(this.first, "row")})` });
  }
}
