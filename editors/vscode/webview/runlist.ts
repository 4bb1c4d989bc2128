// The list of runs, by which the user switches between them. It is there while any is not the one in the panel.

import type { Summary } from "../src/protocol";
import { describeWaiting, iconOf } from "../src/summaries";
import { brief } from "../src/text";
import { count, joined } from "../src/words";
import { type Child, button, h, icon, region, withProperties } from "./dom";
import { command } from "./host";

/** A run keeps its button while its figures change, so that neither a click nor the focus is lost. */
interface Entry {
  item: HTMLLIElement;
  control: HTMLButtonElement;
  show: (run: Summary) => void;
}

export class RunList {
  private readonly total = h("span", "grow clip");
  private readonly waiting = withProperties(h("span", "line waits"), { role: "status" });
  private readonly list = withProperties(h("ol"), { ariaLabel: "Runs" });
  readonly element = withProperties(h("details", "fold runs", h("summary", "line", icon("chevron-right"), this.total, this.waiting), this.list), { open: true, hidden: true });

  private readonly entries = new Map<string, Entry>();

  update(runs: Summary[], shown?: string): void {
    this.element.hidden = runs.every(({ session }) => session === shown);
    setText(this.total, count(runs.length, "run"));
    setText(this.waiting, describeWaiting(runs, shown) ?? "");

    for (const [session, { item }] of this.entries) {
      if (!runs.some((run) => run.session === session)) {
        item.remove();
        this.entries.delete(session);
      }
    }
    // A new run goes on top, and the others keep their order, so that they do not trade places under the pointer.
    for (const run of runs.toReversed()) {
      const { control, show } = this.entries.get(run.session) ?? this.add(run.session);
      show(run);
      control.ariaCurrent = String(run.session === shown);
      control.classList.toggle("waiting", run.state === "waiting");
    }
  }

  private add(session: string): Entry {
    const control = button("plain run", command("runs", { session }));
    const entry = { item: h("li", "", control), control, show: region(control, renderRun) };
    this.entries.set(session, entry);
    this.list.prepend(entry.item);
    return entry;
  }
}

/** A screen reader would announce the same words again. */
function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) {
    element.textContent = text;
  }
}

function renderRun(run: Summary): Child[] {
  const { title, state, doing, cost, question, copy, attempt, elsewhere } = run;
  const facts = joined(" · ", attempt, question ?? doing, state === "idle" && copy?.text, elsewhere && "in another process");
  return [
    h("span", "line", icon(iconOf(run), state), h("span", "grow clip", brief(title, 300)), cost && h("span", "faint figure", cost)),
    h("span", "faint clip facts", brief(facts, 300)),
  ];
}
