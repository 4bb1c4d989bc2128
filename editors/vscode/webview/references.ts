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

/** Brackets end a name, except in such as app/[id]/page.tsx, app/(shop)/page.tsx and [id].vue. */
const bracketedPart = /(?:\[{1,2}[\w.-]{1,80}\]{1,2}|\([\w.-]{1,80}\))(?=\/|\.\w)/.source;
const wordInText = new RegExp(`((?:${bracketedPart}|${/[^\s"'`()[\]<>,;]/.source})+)`);

/** A file's name has an extension or, as in Makefile:2, a line. */
export const mayNameFile = /\.\p{L}|\p{L}:\d/u;

/** Returns text in pieces, in which each word that could be a file refers to it. */
export function withReferences(text: string): (Node | string)[] {
  return text.split(wordInText).flatMap((word) => {
    const name = word.length < 400 ? word.replace(/[.:!?]+$/, "") : "";
    return mayNameFile.test(name) ? [refer(h("span", "", name), name), word.slice(name.length)] : [word];
  });
}

/** How programs name a place: a.go:3, a.ts(3,5) or "a.py", line 3. */
const placeInCommand = new RegExp(
  [
    /(?<![^\s"'`([<=])/.source,
    `(?<path>(?:${bracketedPart}|${/[^\s"'`()[\]<>=:]/.source}){1,300})`,
    /(?::|(?<=\.\w+)\(|", line )(?<line>\d+)/.source,
  ].join(""),
  "g",
);

/** A search starts each line with its place, so there a name can have spaces. */
const placeInSearch = /^(?<path>[^:\n]{1,300}):(?<line>\d+)(?=:)/gm;

/** A command may be a search too. Whether such a start is one name shows only in whether there is that file. */
const spacedPlace = /^(?=[^:\n]{1,300} )(?<path>[^:\n]{1,300}):(?<line>\d+)(?=:)/gm;

/** Returns a program's output in pieces, in which each place refers to its file and line. */
export function withPlaces(output: string, ofCommand: boolean): (Node | string)[] {
  if (ofCommand) {
    return splitAtPlaces(output, spacedPlace, (part) => splitAtPlaces(part, placeInCommand));
  }
  return splitAtPlaces(output, placeInSearch);
}

/** The text within and between the places is drawn by `draw`. */
function splitAtPlaces(output: string, place: RegExp, draw = (part: string): (Node | string)[] => [part]): (Node | string)[] {
  const pieces: (Node | string)[] = [];
  let end = 0;
  for (const match of output.matchAll(place)) {
    const element = refer(h("span", "", ...draw(match[0])), match.groups?.path ?? "", Number(match.groups?.line));
    pieces.push(...draw(output.slice(end, match.index)), element);
    end = match.index + match[0].length;
  }
  return [...pieces, ...draw(output.slice(end))];
}
