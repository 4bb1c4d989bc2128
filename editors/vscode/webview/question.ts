// The card of the open question.

import { type Question, answerOf, choicesOf, guidance } from "../src/protocol";
import { glance } from "../src/timing";
import { joined } from "../src/words";
import { diffBlock, parseDiff } from "./diff";
import { type Child, button, h, icon, withProperties } from "./dom";
import { command } from "./host";
import { refer } from "./references";

/** Only the process that runs a session can answer its question, so one from elsewhere has no buttons. */
export function renderQuestion(question: Question, elsewhere: boolean, giveGuidance: () => void): Child[] {
  const { title, reason, details, diff, path, line } = question;
  const place = path && joined(":", path, line !== undefined && String(line));
  return [
    h("h2", "", icon("question"), h("span", "grow", ...renderHeadline(title))),
    h(
      "div",
      "details",
      reason && h("div", "faint verbatim", ...reason.split(/`([^`]*)`/).map((part, i) => (i % 2 === 1 ? h("code", "", part) : part))),
      details && (diff ? diffBlock(parseDiff(details)) : h("pre", "output", details)),
      place && h("div", "about", icon("file-code"), refer(h("span", "", place.replace(/.*[/\\]/, "")), place)),
    ),
    ...(elsewhere ? [h("div", "faint", "Answer it in the window or terminal that runs this session.")] : renderChoices(question, giveGuidance)),
  ];
}

function renderChoices(question: Question, giveGuidance: () => void): Child[] {
  const buttons = choicesOf(question).map((choice, i) => {
    const action = choice === guidance ? giveGuidance : command("choose", answerOf(question, choice));
    return withProperties(button(i === 0 ? "primary" : "", action, choice), { title: `Ctrl+Shift+${i + 1}`, disabled: true });
  });
  // A click that comes sooner was aimed at whatever was here before.
  setTimeout(() => buttons.forEach((choice) => choice.toggleAttribute("disabled", false)), glance);
  return [h("div", "buttons", ...buttons), h("div", "faint", `Keys: Ctrl+Shift+1 to ${buttons.length}`)];
}

/** The server puts a command between backticks. One that has its own keeps them, since they change what it does. */
function renderHeadline(text: string): Child[] {
  const [, before, code, after] = /^([^`]*)`(.*)`([^`]*)$/.exec(text) ?? [];
  return code ? [before, h("code", "", code), h("span", "aside", after)] : [text];
}
