// Takes in the images that are pasted into the page, and the images and files that are dropped on it.

import { namesImage } from "../src/images";
import type { PastedImage } from "../src/protocol";
import type { Attachments } from "./attachments";
import { host } from "./host";

const mebibyte = 1 << 20;

/** The server would refuse more, but only after the whole of it has been read and sent. */
const mostBytes = 32 * mebibyte;

/** In base64, this still fits in one message to the server. */
const mostBytesTogether = 64 * mebibyte;

/** What a drag from VS Code's Explorer or tabs brings. */
const explorerList = "application/vnd.code.uri-list";

export class Intake {
  /** Settles once all that has come so far is attached or refused. */
  done = Promise.resolve();

  constructor(private readonly attachments: Attachments) {
    document.addEventListener("paste", (event) => this.paste(event));
    // Unless the page takes a drag, VS Code does, and opens the file.
    document.body.addEventListener("dragenter", accept);
    document.body.addEventListener("dragover", accept);
    document.body.addEventListener("drop", (event) => this.drop(event));
  }

  private paste(event: ClipboardEvent): void {
    const { files = [], types = [] } = event.clipboardData ?? {};
    // An office program offers a picture of the text that was copied, too.
    const isRichText = types.includes("text/plain") && types.includes("text/html");
    const images = [...files].filter(isImage);
    if (images.length > 0 && !isRichText) {
      event.preventDefault();
      this.take(images);
    }
  }

  private drop(event: DragEvent): void {
    const data = event.dataTransfer;
    if (!data || !bringsFiles(data)) {
      return;
    }
    event.preventDefault();
    if (data.files.length > 0) {
      this.take([...data.files]);
      return;
    }
    host.postMessage({ type: "dropped", uris: data.getData(explorerList).split(/\r?\n/).filter(Boolean) });
  }

  private take(files: File[]): void {
    for (const file of files) {
      this.done = this.done.then(() => this.attach(file));
    }
  }

  private async attach(file: File): Promise<void> {
    const reason = this.refusal(file);
    if (reason) {
      host.postMessage({ type: "refused", reason });
      return;
    }
    try {
      this.attachments.add([await read(file)]);
    } catch {
      host.postMessage({ type: "refused", reason: `${file.name} cannot be read.` });
    }
  }

  private refusal(file: File): string | undefined {
    const attached = this.attachments.all.reduce((bytes, item) => bytes + ("image" in item ? (item.image.length * 3) / 4 : 0), 0);
    if (!isImage(file)) {
      return `${file.name} is not an image. To add a file of the workspace, type @ and its name.`;
    }
    if (file.size > mostBytes) {
      return `${file.name} is too large: an image may have ${mostBytes / mebibyte} MiB at most. Scale it down or crop it.`;
    }
    if (attached + file.size > mostBytesTogether) {
      return `${file.name} does not fit: the pasted images of one message may have ${mostBytesTogether / mebibyte} MiB together.`;
    }
    return undefined;
  }
}

function isImage(file: File): boolean {
  return file.type.startsWith("image/") || namesImage(file.name);
}

function bringsFiles({ types }: DataTransfer): boolean {
  return types.includes("Files") || types.includes(explorerList);
}

function accept(event: DragEvent): void {
  if (event.dataTransfer && bringsFiles(event.dataTransfer)) {
    event.preventDefault();
    event.stopPropagation();
  }
}

function read(file: File): Promise<PastedImage> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => {
      const address = reader.result as string;
      resolve({ name: file.name, image: file.size > 0 ? address.slice(address.indexOf(",") + 1) : "" });
    };
    reader.onerror = () => reject(new Error(reader.error?.message));
    reader.readAsDataURL(file);
  });
}
