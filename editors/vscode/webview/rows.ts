// Renders the rows of a conversation.

import { remediesFor } from "../src/problem";
import type { Call, Ending, ReportLine, Row } from "../src/protocol";
import { joined } from "../src/words";
import { changeCounts, diffBlock, parseDiff } from "./diff";
import { type Child, button, h, icon, iconButton, withProperties } from "./dom";
import { command } from "./host";
import { markdown } from "./markdown";
import { Reasoning } from "./reasoning";
import { refer, withPlaces, withReferences } from "./references";
import { indent, taskIcon } from "./tasks";

/** A diff of up to this many lines is shown unfolded. */
const shortDiff = 24;

/** It follows an image's name, where the lines follow a file's. */
const imageMark = " (image)";

export function renderRow(row: Row, session: string): HTMLElement {
  switch (row.kind) {
    case "prompt":
      return renderPrompt(row);
    case "undo":
      // The row of a redo is of this kind too.
      return row.icon === "redo" ? renderNote(row) : renderUndo(row, session);
    case "answer":
      return renderAnswer(row);
    case "reasoning":
      return new Reasoning(row).element;
    case "call":
      return row.call ? renderCall(row, row.call) : renderNote(row);
    case "report":
      return renderReport(row);
    case "ending":
      return row.ending ? renderEnding(row, row.ending, session) : renderNote(row);
    default:
      return renderNote(row);
  }
}

/** Draws a row of any kind, from the fields that all kinds have. */
function renderNote({ text, tone, icon: symbol = "info", remark, detail }: Row): HTMLElement {
  const lines = detail ? detail.split("\n").map((line) => h("div", "detail", line)) : [];
  const words = h("span", "verbatim", text, remark && h("span", "remark", ` ${remark}`), ...lines);
  const note = h("div", "note", icon(symbol, tone === "warning" ? "Warning" : undefined), words);
  // A note is faint as it is.
  if (tone && tone !== "faint") {
    note.classList.add(tone);
  }
  return note;
}

function renderPrompt({ text, about = [], message }: Row): HTMLElement {
  const places = about.map(renderPlace);
  return h("div", "prompt", message !== undefined && renderWaysBack(message), h("div", "verbatim", text), ...places);
}

/** The style shows these only while no run is going, and no fork in an isolated session, which cannot have one. */
function renderWaysBack(message: number): HTMLElement {
  const back = iconButton("discard", `Go back to message ${message}…`, command("rewind", { message }));
  const fork = iconButton("repo-forked", `Fork from message ${message}`, command("fork", { message }));
  fork.classList.add("fork");
  return h("div", "ways-back", back, fork);
}

function renderUndo(row: Row, session: string): HTMLElement {
  const redo = withProperties(button("small", command("redo", { session }), icon("redo"), "Redo"), { title: "Reverse this" });
  // The style shows the button only while nothing follows it.
  return h("div", "undo", renderNote(row), h("div", "buttons", redo));
}

function renderPlace(place: string): HTMLElement {
  if (place.endsWith(imageMark)) {
    return h("div", "about", icon("file-media", "Image"), place.slice(0, -imageMark.length));
  }
  return h("div", "about", icon("file-code"), refer(h("span", "", place), place));
}

function renderAnswer({ text, remark }: Row): HTMLElement {
  const answer = markdown(text);
  if (remark) {
    answer.append(h("div", "faint remark", remark));
  }
  return answer;
}

function renderCall(row: Row, call: Call): HTMLElement {
  const line = callLine(row, call);
  if (call.state === "running" || !(call.output || call.diff || call.command)) {
    return h("div", "call", h("div", "line", ...line));
  }
  const diff = parseDiff(call.diff ?? "");
  const renderBody = () => {
    if (diff.length > 0 && call.state !== "failed") {
      return diffBlock(diff);
    }
    return h("pre", "output", call.command && `$ ${row.text}\n`, ...withPlaces(call.output ?? "", call.command === true));
  };
  // A session has thousands of these, so the body is made only when it is shown.
  const details = h("details", "call", h("summary", "line", ...line, icon("chevron-right")));
  const unfold = () => {
    if (details.open && details.children.length === 1) {
      details.append(renderBody());
    }
  };
  withProperties(details, { ontoggle: unfold, open: diff.length > 0 && diff.length <= shortDiff });
  unfold();
  return details;
}

function callLine({ text, icon: symbol = "tools", remark }: Row, call: Call): Child[] {
  const subject = withProperties(h("span", "subject", text), { title: text });
  const seconds = call.seconds ?? 0;
  return [
    call.state === "running" ? icon("loading", "Running") : icon(symbol),
    h("span", "verb", call.verb),
    call.path ? refer(subject, call.path, call.line) : subject,
    call.diff && changeCounts(call.added ?? 0, call.removed ?? 0),
    remark && withProperties(h("span", call.state === "failed" ? "failure aside" : "faint aside", remark), { title: remark }),
    !call.diff && seconds >= 1 && h("span", "faint", `${Math.round(seconds)} s`),
  ];
}

function renderReport({ text, lines = [] }: Row): HTMLElement {
  return h("div", "card report", h("h2", "", icon("output"), text), h("div", "table", ...lines.flatMap(reportCells)));
}

function reportCells({ text, section, label, status, depth, code }: ReportLine): HTMLElement[] {
  const mark = status ? taskIcon(status, status === "done" ? "Done" : "Not done") : label;
  // Every other piece is what stood in backticks.
  const pieces = code ? ["", text] : text.split(/`([^`]+)`/);
  const words = pieces.flatMap((piece, i) => (i % 2 === 0 ? withReferences(piece) : [h("code", "", ...withReferences(piece))]));
  const cells = [h("span", "faint", mark), indent(h("span", "verbatim", ...words), depth)];
  return section ? [h("h3", "", section), ...cells] : cells;
}

function renderEnding({ text, remark, tone, icon: symbol = "debug-stop", detail }: Row, ending: Ending, session: string): HTMLElement {
  const remedies = Object.entries(remediesFor(ending));
  const buttons = remedies.map(([title, name], i) => button(i === 0 ? "primary" : "", command(name, { session }), title));
  return h(
    "div",
    joined(" ", "ending", ending.stop === "completed" && "completed", tone === "error" && "failed card"),
    h("div", "line", icon(symbol), h("span", "grow", text)),
    detail && h("div", "verbatim", detail),
    remark && h("div", "remark", remark),
    // The style shows these only while nothing follows them.
    buttons.length > 0 && h("div", "buttons", ...buttons),
  );
}
