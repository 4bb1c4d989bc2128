// The chips above the input box: the files, selections and images that go with the next message.

import { namesImage } from "../src/images";
import type { Attachment } from "../src/panel/messages";
import { joined } from "../src/words";
import { fill, h, icon, iconButton, withProperties } from "./dom";

export class Attachments {
  readonly element = h("div", "chips");

  private items: Attachment[] = [];

  constructor(private readonly onChange: () => void, private readonly onRemoved: () => void) {}

  get all(): Attachment[] {
    return this.items;
  }

  get hasImage(): boolean {
    return this.items.some(isImage);
  }

  add(more: Attachment[]): void {
    const both = [...this.items, ...more];
    this.set(both.filter((item, i) => both.findIndex((other) => isSame(item, other)) === i));
  }

  clear(): void {
    this.set([]);
  }

  private set(items: Attachment[]): void {
    this.items = items;
    fill(this.element, items.map((item) => this.renderChip(item)));
    this.onChange();
  }

  private renderChip(item: Attachment): HTMLElement {
    const remove = iconButton("close", `Remove ${item.name}`, () => {
      this.set(this.items.filter((other) => other !== item));
      this.onRemoved();
    });
    const title = "uri" in item ? joined("/", item.folder, item.name) : item.name;
    return withProperties(h("span", "chip", renderSymbol(item), h("span", "clip", item.name), remove), { title });
  }
}

function isImage(item: Attachment): boolean {
  return "image" in item || namesImage(item.name);
}

/** Every screenshot from the clipboard has the same name. */
function isSame(a: Attachment, b: Attachment): boolean {
  if ("image" in a) {
    return "image" in b && a.image === b.image;
  }
  return "uri" in b && a.uri === b.uri && a.name === b.name;
}

function renderSymbol(item: Attachment): HTMLElement {
  if ("uri" in item) {
    return icon(item.range ? "selection" : isImage(item) ? "file-media" : "file");
  }
  // A browser tells the formats apart by their content.
  const thumbnail = withProperties(h("img"), { src: `data:image/png;base64,${item.image}`, alt: "" });
  thumbnail.onerror = () => thumbnail.replaceWith(icon("file-media"));
  return thumbnail;
}
