// Updates an answer in place. A selection, the focus and a scroll position all last only as long as their nodes.

/** Gives an element the content of a fresh one, and keeps every node that the two have in common. */
export function morph(old: Element, fresh: Element): void {
  const oldNodes = [...old.childNodes];
  const freshNodes = [...fresh.childNodes];
  for (const [i, node] of freshNodes.entries()) {
    const present = oldNodes[i];
    if (!present) {
      old.append(node);
    } else if (present instanceof Text && node instanceof Text) {
      rewrite(present, node.data);
    } else if (present instanceof Element && node instanceof Element && roleOf(present) === roleOf(node)) {
      morph(present, node);
    } else {
      present.replaceWith(node);
    }
  }
  oldNodes.slice(freshNodes.length).forEach((node) => node.remove());
}

/** Replaces only the end that differs, since a selection in replaced text collapses. */
function rewrite(node: Text, text: string): void {
  const before = node.data;
  if (before === text) {
    return;
  }
  let common = 0;
  while (common < before.length && before[common] === text[common]) {
    common++;
  }
  node.replaceData(common, before.length - common, text.slice(common));
}

/** All that sets an element apart but its content, and whether it has been made a link yet. */
function roleOf(element: Element): string {
  const classes = [...element.classList].filter((name) => name !== "link");
  const attributes = ["data-path", "data-line", "data-target", "start", "style"].map((name) => element.getAttribute(name));
  return JSON.stringify([element.tagName, classes, attributes]);
}
