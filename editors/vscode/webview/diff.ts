// Shows a unified diff.

import { type Child, h } from "./dom";

/** The rest is in the diff view and in the transcript. */
const mostLines = 2000;

interface Line {
  kind: "added" | "removed" | "same" | "gap";
  /** In the new text. A removed line has that of the line after it. */
  number: number;
  text: string;
}

/** The two lines with which each file's part starts. */
const fileHeading = /^--- (.*)\n\+\+\+ \1\n(?=@@ )/gm;

export function parseDiff(diff: string): Line[] {
  // The split leaves what is before the first heading, and then a name and its hunks for each file.
  const parts = diff.split(fileHeading);
  if (parts.length <= 3) {
    return parseHunks(diff);
  }
  return parts.slice(1).flatMap((part, i): Line[] => (i % 2 === 0 ? [{ kind: "gap", number: 0, text: part }] : parseHunks(part)));
}

function parseHunks(diff: string): Line[] {
  const lines: Line[] = [];
  let number = -1;
  for (const line of diff.replace(/\n$/, "").split("\n")) {
    const start = /^@@ -[\d,]+ \+(\d+)/.exec(line)?.[1];
    if (start) {
      number = Number(start);
      if (lines.length > 0) {
        lines.push({ kind: "gap", number, text: "⋯" });
      }
    } else if (number >= 0 && !line.startsWith("\\")) {
      const kind = ({ "+": "added", "-": "removed", " ": "same" } as const)[line.charAt(0)] ?? "gap";
      lines.push({ kind, number, text: kind === "gap" ? line : line.slice(1) });
      number += kind === "removed" ? 0 : 1;
    }
  }
  return lines;
}

export function diffBlock(lines: Line[]): HTMLElement {
  const shown: Line[] = lines.length > mostLines ? [...lines.slice(0, mostLines), { kind: "gap", number: 0, text: `⋯ ${lines.length - mostLines} more lines` }] : lines;
  const marks = { added: "+", removed: "−", same: " ", gap: " " };
  const rows = shown.map(({ kind, number, text }) =>
    h("div", kind, h("span", "number", (kind === "added" || kind === "same") && String(number)), h("span", "mark", marks[kind]), h("span", "text", text)),
  );
  return h("pre", "diff", ...rows);
}

export function changeCounts(added: number, removed: number): Child {
  return h("span", "counts", added > 0 && h("span", "plus", `+${added}`), removed > 0 && h("span", "minus", `−${removed}`));
}
