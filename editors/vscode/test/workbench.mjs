// What a user does and sees in VS Code. Every method waits for its condition.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { performance } from "node:perf_hooks";

/** Where things are on the screen, by the names that the tests use. */
const places = {
  action: ".action-widget .monaco-list-row",
  bulb: '.monaco-editor :is(.lightBulbWidget, [class*="codicon-gutter-lightbulb"])',
  button: ".notifications-toasts.visible .monaco-button",
  code: '.monaco-editor[data-uri^="vscode-remote:"] .view-lines, .monaco-editor[data-uri^="untitled:"] .view-lines',
  diff: ".monaco-diff-editor .view-lines",
  dialog: ".monaco-dialog-box .monaco-button",
  dirty: ".tab.dirty",
  explorer: ".explorer-folders-view .monaco-list-row",
  input: ".quick-input-widget .quick-input-title",
  lens: ".codelens-decoration a",
  finding: ".squiggly-warning",
  link: ".notifications-toasts.visible .notification-list-item-message a",
  mark: ".view-overlays [class*=TextEditorDecorationType]",
  notice: ".notification-list-item",
  oldButton: ".notifications-center.visible .monaco-button",
  oldToast: ".notifications-center.visible .notification-list-item",
  page: '.monaco-editor[data-uri^="agentd:"] .view-lines',
  pick: ".quick-input-list .monaco-list-row",
  problem: ".squiggly-error",
  step: ".getting-started-step",
  status: ".statusbar-item",
  tab: ".tab",
  trust: ".workspace-trust-editor .monaco-button",
  toast: ".notifications-toasts.visible .notification-list-item",
};

/** And in the conversation panel, whose places start with "panel". */
const panelPlaces = {
  panel: "body",
  panelActivity: ".activity",
  panelAnswerable: ".question:has(button:enabled)",
  panelButton: "button",
  panelCall: ".call > .line",
  panelChanges: ".changes > summary",
  panelChip: ".chip",
  panelChoice: ".question button:enabled",
  panelCommand: ".commands li",
  panelContext: ".context",
  panelCopyAction: ".copy-bar button",
  panelDetail: ".note .detail",
  panelDiff: ".diff .added",
  panelEnding: ".ending",
  panelFailure: ".call .failure",
  panelFold: ".fold > summary > .clip",
  panelHeader: "header",
  panelInput: "textarea",
  panelIntent: ".intent",
  panelLink: ".link",
  panelLoader: "img, iframe, object, embed, a, .rows script, .rows style, .rows [onerror]",
  panelMention: ".mentions li",
  panelPlan: ".plan",
  panelProblem: ".problem",
  panelProposal: ".plan.proposed",
  panelQuestion: ".question",
  panelQueue: ".queued",
  panelReasoning: ".reasoning > summary",
  panelRemark: ".remark",
  panelReply: ".reply",
  panelRow: ".rows > *",
  panelRun: "button.run",
  panelRuns: ".runs > summary",
  panelStop: "button.stop",
  panelSwitch: ".switches button",
  panelTaskDone: ".plan .done",
  panelThoughts: ".reasoning[open] .thoughts",
  panelThumbnail: ".chip:has(img)",
  panelToggle: ".toggle",
  panelToggleOn: '.toggle[aria-pressed="true"]',
  panelWarning: ".note.warning",
};

/** Reports whether something appears soon, for a caller with something else to try. */
function appears(locator) {
  return locator.first().waitFor({ timeout: 3000 }).then(() => true, () => false);
}

/** Runs in the panel. The input box shows the focus by the border around it. */
function describeFocus({ ownerDocument: document }) {
  const control = document.activeElement;
  const outlined = document.defaultView.getComputedStyle(control).outlineStyle !== "none" || control.matches("textarea");
  return {
    name: control.ariaLabel ?? control.textContent.slice(0, 80),
    shows: document.hasFocus() && outlined && control.checkVisibility({ opacityProperty: true }),
  };
}

export class Workbench {
  constructor(page, folder) {
    this.page = page;
    this.folder = folder;
    this.windows = [page];
  }

  #find(place, text) {
    const found = place in panelPlaces ? this.#panel().locator(panelPlaces[place]) : this.page.locator(places[place]);
    return found.filter({ hasText: text, visible: true });
  }

  #panel() {
    return this.page.frameLocator('iframe.webview[src*="extensionId=agentd.agentd"]').frameLocator("#active-frame");
  }

  async visit(url) {
    await this.page.goto(url);
  }

  /** Turns to a window by its number from 0, and opens it if it is new. */
  async window(number) {
    this.windows[number] ??= await this.page.context().browser().newPage({ viewport: this.page.viewportSize(), reducedMotion: "reduce" });
    this.page = this.windows[number];
    this.page.setDefaultTimeout(60_000);
  }

  /** Plays the user's turning to another program. A browser under test keeps every page focused. */
  async leaveWindow() {
    await this.page.evaluate(() => {
      globalThis.document.hasFocus = () => false;
      globalThis.dispatchEvent(new globalThis.Event("blur"));
    });
  }

  async reload() {
    await Promise.all([this.page.waitForEvent("load"), this.palette("Developer: Reload Window")]);
  }

  async see(place, text) {
    await this.#find(place, text).first().waitFor();
  }

  /** Waits for a notification. VS Code puts those that come in a burst straight under the bell. */
  async told(text) {
    const bell = this.page.locator('[id="status.notifications"]');
    const listed = this.page.locator(places.oldToast).filter({ hasText: text });
    if (!(await appears(this.#find("toast", text)))) {
      await bell.click();
      await listed.first().waitFor();
      await bell.click();
    }
  }

  /** A toast under the mouse does not hide itself. */
  async hold(text) {
    await this.#find("toast", text).first().hover();
  }

  async gone(place, text) {
    await this.#find(place, text).first().waitFor({ state: "detached" });
  }

  async fewer(place, most) {
    assert.ok((await this.#find(place, "").count()) < most);
  }

  /** Checks at once, so first wait for something that comes later. */
  async count(place, text, want) {
    assert.equal(await this.#find(place, text).count(), want);
  }

  async click(place, text) {
    await this.#find(place, text).first().click();
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
    }
  }

  /** Holds a key down until something has appeared, and lets it repeat a few times more. */
  async holdKey(chord, place, text) {
    const keys = chord.split("+");
    for (const key of keys) {
      await this.page.keyboard.down(key);
    }
    let waiting = true;
    const seen = this.see(place, text);
    void Promise.allSettled([seen]).then(() => (waiting = false));
    for (let more = 5; waiting || more-- > 0; ) {
      await Promise.all([this.page.keyboard.down(keys.at(-1)), this.page.waitForTimeout(30)]); // a keyboard's rate
    }
    for (const key of keys.reverse()) {
      await this.page.keyboard.up(key);
    }
    await seen;
  }

  /** A double click whose second half comes once something else has appeared. */
  async doubleClickAcross(place, text, nextPlace, nextText) {
    await this.click(place, text);
    await this.see(nextPlace, nextText);
    await this.#find(place, text).first().hover();
    await this.page.mouse.down({ clickCount: 2 });
    await this.page.mouse.up({ clickCount: 2 });
  }

  /** Clicks, and checks that what comes next is not there in time for the second half of a double click. */
  async clickAndOutwait(place, text, nextPlace, nextText) {
    await this.#find(place, text).first().hover();
    await this.page.mouse.down();
    const clicked = performance.now();
    await this.page.mouse.up();
    const next = await this.page.waitForFunction(
      ([selector, words]) => [...globalThis.document.querySelectorAll(selector)].some(({ textContent }) => textContent.replace(/\s/g, " ").includes(words)),
      [places[nextPlace], nextText],
    );
    await next.dispose();
    assert.ok(performance.now() - clicked >= 500, `"${nextText}" came within a double click`);
  }

  /** Presses Tab or Shift+Tab until the panel's control with this name has the focus, which must show. */
  async tabTo(key, name) {
    const passed = [];
    while (!passed.at(-1)?.name.includes(name)) {
      assert.ok(passed.length < 40, `${key} does not reach "${name}": ${JSON.stringify(passed)}`);
      await this.press(key);
      passed.push(await this.#panel().locator("body").evaluate(describeFocus));
    }
    assert.deepEqual(passed.filter(({ shows }) => !shows), []);
  }

  /** Waits until the panel's control with this name has the focus. */
  async focusOn(name) {
    await this.#panel().locator(`:focus:is([aria-label*="${name}"], :has-text("${name}"))`).waitFor();
  }

  /** Selects a word in the panel, as a double click on the start of its element does. */
  async selectWord(text) {
    await this.#panel().getByText(text).last().dblclick({ position: { x: 4, y: 8 } });
  }

  async selected(want) {
    assert.equal(await this.#panel().locator("body").evaluate((body) => body.ownerDocument.getSelection().toString().trim()), want);
  }

  async type(text) {
    await this.page.keyboard.type(text);
  }

  async open(name) {
    await this.#find("explorer", name).dblclick();
    await this.focused(name);
  }

  /** Opens a file without the Explorer, whose place the panel takes. */
  async goTo(name) {
    await this.#quickPick("Control+p", name, path.basename(name));
    await this.focused(path.basename(name));
  }

  async focused(name) {
    await this.page.locator(`.monaco-editor.focused[data-uri$="${encodeURIComponent(name)}"]`).waitFor();
  }

  async palette(title) {
    await this.#quickPick("F1", `>${title}`, title);
  }

  async paletteByKeys(title) {
    await this.press("F1");
    await this.see("pick", "");
    await this.type(title);
    await this.see("pick", title);
    const label = this.page.locator(`${places.pick}.focused .label-name`).first();
    for (let left = 10; (await label.innerText()) !== title; left--) {
      assert.ok(left > 0, `the palette has no "${title}"`);
      await this.press("ArrowDown");
    }
    await this.press("Enter");
  }

  /** A panel takes the focus a moment after it is told to, which closes a box that was opened meanwhile. */
  async #quickPick(key, typed, item) {
    const box = this.page.locator(".quick-input-box input");
    for (let left = 3; ; left--) {
      await this.press(key);
      try {
        await box.fill(typed, { timeout: 10_000 });
        await this.#find("pick", item).first().waitFor({ timeout: 10_000 });
        break;
      } catch (error) {
        if (left === 0) {
          throw error;
        }
      }
    }
    await this.click("pick", item);
  }

  /** Answers the input box with this title. */
  async enter(title, text) {
    await this.see("input", title);
    await this.page.locator(".quick-input-box input").fill(text);
    await this.press("Enter");
  }

  /** Checks the text that the input box with this title starts with. */
  async offered(title, want) {
    await this.see("input", title);
    assert.equal(await this.page.locator(".quick-input-box input").inputValue(), want);
  }

  /** Picks from the Ctrl+. menu, which ignores a mouse that has not moved. An approval's call, after its choice, need not be given. */
  async codeAction(title) {
    // Changing diagnostics cancel the request for the menu, so ask until it is there.
    await this.press("Control+.");
    for (let left = 20; !(await appears(this.#find("action", title))); left--) {
      assert.ok(left > 0, `the menu has no "${title}"`);
      if (await this.#find("action", "").count()) {
        await this.press("Escape");
      }
      await this.press("Control+.");
    }
    await this.pickAction(title);
  }

  /** Picks from that menu once it is open. */
  async pickAction(title) {
    await this.see("action", title);
    const focused = this.page.locator(`${places.action}.focused`);
    const isIt = (shown) => shown === title || shown.startsWith(`${title}: `);
    for (let left = await this.page.locator(places.action).count(); !isIt((await focused.innerText()).trim()); left--) {
      assert.ok(left > 0, `the menu has no "${title}"`);
      await this.press("ArrowDown");
    }
    await this.press("Enter");
  }

  /** Sends a message from the panel. */
  async say(text) {
    await this.click("panelInput", "");
    await this.page.keyboard.insertText(text);
    await this.press("Enter");
  }

  /** Puts a PNG file on the clipboard, and pastes it into the panel's input box. */
  async pasteImage(file) {
    await this.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await this.page.evaluate(async (bytes) => {
      const image = new globalThis.Blob([new Uint8Array(bytes)], { type: "image/png" });
      await globalThis.navigator.clipboard.write([new globalThis.ClipboardItem({ "image/png": image })]);
    }, [...(await readFile(file))]);
    await this.click("panelInput", "");
    await this.press("Control+v");
  }

  /** Drops a file from outside the window on the panel's input box, with Shift held. */
  async dropFile(file) {
    const { x, y } = await this.#find("panelInput", "").boundingBox();
    const browser = await this.page.context().newCDPSession(this.page);
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      await browser.send("Input.dispatchDragEvent", { type, x: x + 20, y: y + 10, modifiers: 8, data: { items: [], files: [file], dragOperationsMask: 1 } });
    }
    await browser.detach();
  }

  /** Drags something of the window to the panel's input box, with Shift held from halfway. */
  async dragToPanel(place, text) {
    const { x, y } = await this.#find("panelInput", "").boundingBox();
    await this.#find(place, text).first().hover();
    await this.page.mouse.down();
    await this.page.mouse.move(x + 600, y, { steps: 3 });
    await this.page.keyboard.down("Shift");
    await this.page.mouse.move(x + 20, y + 10, { steps: 10 });
    await this.page.mouse.up();
    await this.page.keyboard.up("Shift");
  }

  /** Waits until the panel's input box has the keyboard. */
  async typing() {
    await this.#panel().locator("textarea:focus").waitFor();
  }

  /** Waits until the panel's input box holds this. */
  async draft(want) {
    const input = await this.#panel().locator("textarea").elementHandle();
    await (await input.ownerFrame()).waitForFunction(([box, text]) => box.value === text, [input, want]);
  }

  async #resizeSideBar(width) {
    const bar = await this.page.locator(".part.sidebar").boundingBox();
    await this.page.mouse.move(bar.x + bar.width, bar.y + 20);
    await this.page.mouse.down();
    await this.page.mouse.move(bar.x + width, bar.y + 20, { steps: 2 });
    await this.page.mouse.up();
  }

  /** Takes a screenshot in a light and a dark theme, each with a wide and a narrow side bar. */
  async screenshots(name) {
    for (const colorScheme of this.folder ? ["dark", "light"] : []) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.locator(`.monaco-workbench.${colorScheme === "dark" ? "vs-dark" : "vs"}`).waitFor();
      for (const [size, width] of [["wide", 460], ["narrow", 260]]) {
        await this.#resizeSideBar(width);
        await this.page.mouse.move(0, 0);
        await this.page.waitForTimeout(400); // nothing tells when a page in a page has been painted
        await this.screenshot(`${name}-${colorScheme}-${size}`);
      }
    }
  }

  async screenshot(name) {
    if (this.folder) {
      await this.page.screenshot({ path: path.join(this.folder, `${name}.png`) });
    }
  }
}
