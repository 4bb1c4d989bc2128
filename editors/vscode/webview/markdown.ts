// Renders a model's Markdown. It has no raw HTML and no image, and no link has an address.

import highlighter from "highlight.js/lib/common";
import MarkdownIt from "markdown-it";
import { visible } from "../src/text";
import { h, iconButton, makeLink } from "./dom";
import { host } from "./host";
import { mayNameFile, refer, withReferences } from "./references";

/** Longer text is shown plain, since it is rendered again for each piece that streams in. */
const longest = { markdown: 100_000, code: 20_000 };

const parser = MarkdownIt({
  html: false,
  linkify: true,
  highlight: (code, language) => (code.length < longest.code && highlighter.getLanguage(language) ? highlighter.highlight(code, { language }).value : ""),
});
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false }); // add.sh is no site
const { escapeHtml } = parser.utils;
parser.renderer.rules.link_open = (tokens, i) => `<span data-target="${escapeHtml(String(tokens[i]?.attrGet("href") ?? ""))}">`;
parser.renderer.rules.link_close = () => "</span>";
parser.renderer.rules.image = (tokens, i) => `<em>${escapeHtml(`[image: ${tokens[i]?.content ?? ""}]`)}</em>`;

export function markdown(text: string): HTMLElement {
  if (text.length > longest.markdown) {
    return h("div", "verbatim", text);
  }
  const root = h("div", "markdown");
  root.innerHTML = parser.render(visible(text));

  for (const link of root.querySelectorAll<HTMLElement>("[data-target]")) {
    const url = link.dataset.target ?? "";
    if (/^https?:\/\//i.test(url)) {
      makeLink(link, url, () => host.postMessage({ type: "browse", url }));
    } else {
      refer(link, parser.normalizeLinkText(url));
    }
  }
  for (const code of root.querySelectorAll<HTMLElement>(":not(pre, [data-target]) > code")) {
    refer(code, code.textContent);
  }
  for (const element of root.querySelectorAll("p, li, td, em, strong")) {
    for (const node of element.closest("[data-target]") ? [] : [...element.childNodes]) {
      if (node instanceof Text && mayNameFile.test(node.data)) {
        node.replaceWith(...withReferences(node.data));
      }
    }
  }
  for (const block of root.querySelectorAll("pre")) {
    const frame = h("div", "code", iconButton("copy", "Copy", () => host.postMessage({ type: "copy", text: block.textContent })));
    block.replaceWith(frame);
    frame.prepend(block);
  }
  root.normalize();
  return root;
}
