// The bar of an isolated session: the state of its copy, and what can be done with it.

import type { Copy } from "../src/protocol";
import { type Child, button, h, icon, withProperties } from "./dom";
import { command } from "./host";

/** By the server's name for it. The first on offer that `leads` is the main button. */
const actions: Record<string, { label: string; name: string; title: string; leads?: boolean } | undefined> = {
  diff: { label: "Diff", name: "diffCopy", title: "Show what Apply would bring" },
  apply: { label: "Apply", name: "apply", title: "Merge the copy's work into your files, as changes to review", leads: true },
  resolve: { label: "Resolve with agent", name: "resolve", title: "Merge your newer work into the copy, and have the agent settle the conflicts there", leads: true },
  discard: { label: "Discard", name: "discard", title: "Remove the copy" },
};

const icons: Record<Copy["state"], string> = { unchanged: "git-branch", unapplied: "git-branch", applied: "git-merge", conflict: "warning", discarded: "trash" };

export function renderCopy({ session, copy }: { session: string; copy: Copy }): Child[] {
  const offered = (copy.actions ?? []).flatMap((action) => actions[action] ?? []);
  const main = offered.find(({ leads }) => leads);
  const buttons = offered.map((action) =>
    withProperties(button(action === main ? "small primary" : "small", command(action.name, { session }), action.label), { title: action.title }),
  );
  return [
    h("div", copy.state === "conflict" ? "line warning" : "line", icon(icons[copy.state]), h("span", "verbatim", copy.text)),
    buttons.length > 0 && h("div", "buttons", ...buttons),
  ];
}
