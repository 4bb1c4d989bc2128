// What the panel shows when it has no conversation, or when something must be mended first.

import { type Problem, remedies } from "../src/problem";
import type { Session } from "../src/protocol";
import { ago } from "../src/words";
import { type Child, button, h, icon } from "./dom";
import { command } from "./host";

const headlines: Record<Problem["kind"], string> = {
  untrusted: "This workspace is not trusted",
  no_program: "agentd is not installed",
  no_start: "agentd did not start",
  died: "agentd has stopped",
  no_model: "Choose a model",
  settings: "The settings need mending",
};

export function renderProblem({ kind, message }: Problem): Child[] {
  const text = kind === "no_model" ? "agentd calls only the model that you choose: a service with your own key, or a server on your machine." : message;
  return [
    h("h2", "", icon(kind === "no_model" ? "chip" : "warning"), headlines[kind]),
    h("div", "verbatim", text),
    h("div", "buttons", ...Object.entries(remedies[kind]).map(([title, name], i) => button(i === 0 ? "primary" : "", command(name), title))),
  ];
}

export function renderWelcome(recent: Session[]): Child[] {
  const sessions = recent.map(({ id, title, outcome, updated }) =>
    button("session", command("sessions", { session: id }), h("span", "clip", title), h("span", "faint", `${outcome} · ${ago(updated)}`)),
  );
  return [
    h(
      "div",
      "greeting",
      icon("hubot"),
      h("h1", "", "What shall we work on?"),
      h("p", "faint", "The agent reads, edits and runs your project. Each change is marked in the editor, to keep or to revert."),
    ),
    recent.length > 0 && h("nav", "recent", h("div", "line", h("h2", "grow faint", "Recent"), button("plain", command("sessions"), "Show all")), ...sessions),
  ];
}
