// Renders the rows of a conversation.

import type { Row } from "../src/conversation";
import { remediesFor } from "../src/problem";
import type { Result } from "../src/protocol";
import { spaced, summary } from "../src/words";
import { changeCounts, diffBlock, parseDiff } from "./diff";
import { type Child, button, h, icon, withProperties } from "./dom";
import { command } from "./host";
import { markdown } from "./markdown";
import { refer, withReferences } from "./references";

/** A diff of up to this many lines is shown unfolded. */
const shortDiff = 24;

/** The icon and the verb of each tool. Any other goes by its own name. */
const tools: Record<string, [string, string] | undefined> = {
  read_file: ["file", "Read"],
  list_directory: ["folder", "List"],
  stat_file: ["file", "Look at"],
  grep_files: ["search", "Search"],
  ast_grep: ["search", "Search"],
  repo_map: ["map", "Map"],
  find_definition: ["symbol-method", "Definition"],
  find_references: ["references", "References"],
  rename_symbol: ["edit", "Rename"],
  write_file: ["new-file", "Write"],
  edit_file: ["edit", "Edit"],
  delete_file: ["trash", "Delete"],
  bash: ["terminal", "Run"],
  "auto.check": ["beaker", "Check"],
  process: ["terminal", "Process"],
  create_plan: ["checklist", "Plan"],
  update_task: ["checklist", "Task"],
  add_task: ["checklist", "Add task"],
};

export function renderRow(row: Row, session: string): HTMLElement {
  switch (row.kind) {
    case "prompt":
      return h("div", "prompt", h("div", "verbatim", row.text), ...(row.about?.split(", ") ?? []).map((place) => h("div", "about", icon("file-code"), refer(h("span", "", place), place))));
    case "answer":
      return markdown(row.text);
    case "call":
      return call(row);
    case "note":
      return h("div", "note", icon(row.icon), h("span", "verbatim", row.text));
    case "warning":
      return h("div", "note warning", icon("warning", "Warning"), h("span", "verbatim", row.text));
    case "report":
      return report(row.text);
    case "result":
      return ending(row.result, session);
    case "interrupted":
      return h("div", "ending", h("div", "line", icon("debug-disconnect"), h("span", "grow", "The run was cut short"), actions(session, { Resume: "resume" })));
  }
}

function call({ call: { tool, subject }, running, outcome }: Extract<Row, { kind: "call" }>): HTMLElement {
  const [symbol, verb] = tools[tool] ?? ["tools", spaced(tool)];
  const diff = parseDiff(outcome?.diff ?? "");
  const countOf = (kind: string) => diff.filter((line) => line.kind === kind).length;
  const status = /^exit status ([1-9]\d*)$/m.exec(tool === "bash" ? (outcome?.text ?? "") : "")?.[1];
  const failure = outcome?.error ? spaced(outcome.error) : status && `exit ${status}`;
  const named = withProperties(h("span", "subject", subject), { title: subject });

  const line: Child[] = [
    running ? icon("loading", "Running") : icon(symbol),
    h("span", "verb", verb),
    tool.endsWith("_file") ? refer(named, subject, diff.find(({ kind }) => kind !== "same")?.number) : named,
    diff.length > 0 && changeCounts(countOf("added"), countOf("removed")),
    failure && h("span", "failure", failure),
    outcome && !outcome.diff && outcome.seconds >= 1 && h("span", "faint", `${Math.round(outcome.seconds)} s`),
  ];
  if (!outcome) {
    return h("div", "call", h("div", "line", ...line));
  }
  // A session has thousands of these, so the body is made only when it is shown.
  const details = h("details", "call", h("summary", "line", ...line, icon("chevron-right")));
  const unfold = () => {
    if (details.open && details.children.length === 1) {
      details.append(diff.length > 0 && !outcome.error ? diffBlock(diff) : h("pre", "output", tool === "bash" && `$ ${subject}\n`, outcome.text));
    }
  };
  withProperties(details, { ontoggle: unfold, open: diff.length > 0 && diff.length <= shortDiff });
  unfold();
  return details;
}

/** The text is laid out for a terminal: a headline, and then lines that may start with a label or a task's mark. */
function report(text: string): HTMLElement {
  const marks: Record<string, string | undefined> = { x: "pass-filled", "-": "circle-slash" };
  const [headline, ...lines] = text.trim().split("\n");
  const cells = lines.flatMap((line) => {
    const [, label, mark, rest = ""] = /^(?: {2}(\S+) +| *\[(.)\] | *)(.*)$/s.exec(line) ?? [];
    return [h("span", "faint", mark ? icon(marks[mark] ?? "circle-large", mark === "x" ? "Done" : "Not done") : label), h("span", "verbatim", ...withReferences(rest))];
  });
  return h("div", "card report", h("h2", "", icon("output"), headline), h("div", "table", ...cells));
}

function ending(result: Result, session: string): HTMLElement {
  const { stop, detail } = result;
  if (stop === "completed") {
    return h("div", "ending completed", h("div", "line", icon("pass"), h("span", "grow", summary(result))));
  }
  const failed = stop !== "cancelled" && stop !== "saved";
  return h(
    "div",
    failed ? "ending failed card" : "ending",
    h("div", "line", icon(failed ? "error" : "debug-stop"), h("span", "grow", summary(result))),
    failed && h("div", "verbatim", detail),
    actions(session, { ...remediesFor(detail, stop), Resume: "resume" }),
  );
}

/** The style shows these only while nothing follows them. */
function actions(session: string, names: Record<string, string>): HTMLElement {
  return h("div", "buttons", ...Object.entries(names).map(([title, name], i) => button(i === 0 ? "primary" : "", command(name, { session }), title)));
}
