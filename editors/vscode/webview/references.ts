// Turns the names of files into links, once the extension has found that they exist.

import { h, makeLink } from "./dom";
import { host } from "./host";

const found = new Set<string>();
const asked = new Set<string>();
const unasked = new Set<string>();
let waiting = false;

/** A file can have come or gone. */
export function forgetFiles(): void {
  found.clear();
  asked.clear();
}

/** Makes an element a link to a reference such as "a/b.go:12" or "b.go#L3-L9", if there is that file. */
export function refer(element: HTMLElement, reference: string, otherLine?: number): HTMLElement {
  if (reference.length > 400) {
    return element;
  }
  const [, path = "", line] = /^(.*?)(?:(?::|#L)(\d+)(?:[-:]L?\d+)?)?$/s.exec(reference) ?? [];
  Object.assign(element.dataset, { path, line: line ?? otherLine ?? "" });
  if (found.has(path)) {
    link(element);
  } else if (!asked.has(path)) {
    asked.add(path);
    unasked.add(path);
    queueMicrotask(ask);
  }
  return element;
}

/** Asks about one batch at a time, since each can be a search of the whole folder. */
function ask(): void {
  if (waiting || unasked.size === 0) {
    return;
  }
  const paths = [...unasked].slice(0, 1000);
  paths.forEach((path) => unasked.delete(path));
  waiting = true;
  host.postMessage({ type: "find", paths });
}

export function filesFound(paths: string[]): void {
  waiting = false;
  ask();
  paths.forEach((path) => found.add(path));
  for (const element of document.querySelectorAll<HTMLElement>("[data-path]:not(.link)")) {
    if (found.has(element.dataset.path ?? "")) {
      link(element);
    }
  }
}

function link(element: HTMLElement): void {
  const { path = "", line } = element.dataset;
  makeLink(element, line ? `Go to ${path}, line ${line}` : `Open ${path}`, () => {
    host.postMessage({ type: "open", path, line: Number(line) || undefined });
  });
}

/** Returns text in pieces, in which each word that could be a file refers to it. */
export function withReferences(text: string): (Node | string)[] {
  return text.split(/([^\s"'`()[\]<>,;]+)/).flatMap((word) => {
    const name = word.length < 400 ? word.replace(/[.:!?]+$/, "") : "";
    return /\.\p{L}/u.test(name) ? [refer(h("span", "", name), name), word.slice(name.length)] : [word];
  });
}

/** How programs name a place: a.go:3, a.ts(3,5) or "a.py", line 3. */
const placeInCommand = /(?<![^\s"'`([<=])(?<path>[^\s"'`()[\]<>=:]{1,300})(?::|(?<=\.\w+)\(|", line )(?<line>\d+)/g;

/** A search starts each line with its place, so there a name can have spaces. */
const placeInSearch = /^(?<path>[^:\n]{1,300}):(?<line>\d+)(?=:)/gm;

/** Returns a program's output in pieces, in which each place refers to its file and line. */
export function withPlaces(output: string, ofCommand: boolean): (Node | string)[] {
  const pieces: (Node | string)[] = [];
  let end = 0;
  for (const match of output.matchAll(ofCommand ? placeInCommand : placeInSearch)) {
    pieces.push(output.slice(end, match.index), refer(h("span", "", match[0]), match.groups?.path ?? "", Number(match.groups?.line)));
    end = match.index + match[0].length;
  }
  return [...pieces, output.slice(end)];
}
