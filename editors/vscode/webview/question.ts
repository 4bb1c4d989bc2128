// The card of the open question.

import { type Question, answerOf, choicesOf, guidance, isInquiry, ownAnswer } from "../src/protocol";
import { glance } from "../src/timing";
import { joined } from "../src/words";
import { diffBlock, parseDiff } from "./diff";
import { type Child, button, h, icon, withProperties } from "./dom";
import { command } from "./host";
import { refer } from "./references";

/** So many choices have a key binding. */
const keys = 5;

/** Only the process that runs a session can answer its question, so one from elsewhere has no buttons. */
export function renderQuestion(question: Question, elsewhere: boolean, giveGuidance: () => void): Child[] {
  const { title, reason, details, diff, path, line } = question;
  const place = path && joined(":", path, line !== undefined && String(line));
  return [
    h("h2", "", icon("question"), h("span", "grow", ...(isInquiry(question) ? withCode(title) : renderHeadline(title)))),
    h(
      "div",
      "details",
      reason && h("div", "faint verbatim", ...withCode(reason)),
      details && (diff ? diffBlock(parseDiff(details)) : h("pre", "output", details)),
      place && h("div", "about", icon("file-code"), refer(h("span", "", place.replace(/.*[/\\]/, "")), place)),
    ),
    ...(elsewhere ? [h("div", "faint", "Answer it in the window or terminal that runs this session.")] : renderChoices(question, giveGuidance)),
  ];
}

function renderChoices(question: Question, giveGuidance: () => void): Child[] {
  const buttons = choicesOf(question).map((choice, i) => {
    const action = choice === guidance || choice === ownAnswer ? giveGuidance : command("choose", answerOf(question, choice));
    // None of the model's choices is the usual one.
    const style = i === 0 && !isInquiry(question) ? "primary" : "";
    return withProperties(button(style, action, choice), { title: i < keys ? `Ctrl+Shift+${i + 1}` : "", disabled: true });
  });
  // A click that comes sooner was aimed at whatever was here before.
  setTimeout(() => buttons.forEach((choice) => choice.toggleAttribute("disabled", false)), glance);
  return [h("div", "buttons", ...buttons), h("div", "faint", `Keys: Ctrl+Shift+1 to ${Math.min(buttons.length, keys)}`)];
}

function withCode(text: string): Child[] {
  return text.split(/`([^`]*)`/).map((part, i) => (i % 2 === 1 ? h("code", "", part) : part));
}

/** The server puts a command between backticks. One that has its own keeps them, since they change what it does. */
function renderHeadline(text: string): Child[] {
  const [, before, code, after] = /^([^`]*)`(.*)`([^`]*)$/.exec(text) ?? [];
  return code ? [before, h("code", "", code), h("span", "aside", after)] : [text];
}
