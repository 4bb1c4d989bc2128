// Drives VS Code in Chromium for the Go tests in test/vscode.
//
//   node driver.mjs CHROMIUM [FOLDER FOR SCREENSHOTS]
//
// Each line of input is a JSON array: a method of Workbench, and its arguments.
// Each is answered by a line with a JSON string: the error, or "".

import process from "node:process";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import { Workbench } from "./workbench.mjs";

const [executablePath, screenshots] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, reducedMotion: "reduce" });
page.setDefaultTimeout(60_000);
const workbench = new Workbench(page, screenshots);

for await (const line of createInterface({ input: process.stdin })) {
  const [method, ...args] = JSON.parse(line);
  let failure = "";
  try {
    await workbench[method](...args);
  } catch (error) {
    await workbench.screenshot("failure");
    failure = `${error.message}\n\nThe screen says:\n${await workbench.page.locator("body").innerText()}`;
  }
  process.stdout.write(`${JSON.stringify(failure)}\n`);
}
await browser.close();
