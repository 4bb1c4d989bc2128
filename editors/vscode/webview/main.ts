// The page in the conversation panel. It draws what the extension sends, and keeps only the draft.

import type { Totals } from "../src/conversation";
import type { State, ToPage } from "../src/panel/messages";
import { money } from "../src/words";
import { Composer } from "./composer";
import { createDock } from "./dock";
import { type Child, h, icon, region, withProperties } from "./dom";
import { host } from "./host";
import { Log } from "./log";
import { filesFound, forgetFiles } from "./references";
import { renderProblem, renderWelcome } from "./welcome";

const header = h("header", "line");
const problem = h("section", "card problem");
const welcome = h("main", "welcome");
const log = new Log();
const composer = new Composer(log.toEnd.bind(log));
const dock = createDock(composer.focus.bind(composer));
document.body.append(header, problem, welcome, log.element, dock.element, composer.element);

const showHeader = region(header, renderHeader);
const showProblem = region(problem, renderProblem);
const showWelcome = region(welcome, renderWelcome);

function renderHeader({ title, totals: { cost, input, output } }: { title: string; totals: Totals }): Child[] {
  const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
  const tokens = (arrow: string, n: number, what: string) =>
    withProperties(h("span", "faint figure", icon(arrow), short.format(n)), { title: `${n.toLocaleString("en")} tokens ${what}` });
  return [
    withProperties(h("h1", "grow clip", title), { title }),
    input > 0 && tokens("arrow-small-up", input, "sent"),
    output > 0 && tokens("arrow-small-down", output, "received"),
    cost !== 0 && withProperties(h("span", "figure cost", cost === null ? "$?" : money(cost)), { title: cost === null ? "The model's price is unknown" : "The cost of this session" }),
  ];
}

let moment = "";

function update(state: State): void {
  const { session } = state;
  const now = `${session?.id ?? ""} ${session?.progress?.step ?? ""}`;
  if (now !== moment) {
    moment = now;
    forgetFiles();
  }
  showHeader(session && { title: session.title, totals: session.totals });
  showProblem(state.problem);
  showWelcome(session || state.problem ? undefined : state.recent);
  log.element.hidden = !welcome.hidden;
  dock.update(state);
  composer.update(state);
}

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  switch (data.type) {
    case "update":
      // This runs after the drawing, even if that fails.
      setTimeout(() => host.postMessage({ type: "drawn" }));
      update(data.state);
      log.update(data.state.session?.id ?? "", data.from, data.rows, data.keep);
      break;
    case "earlier":
      log.prepend(data.from, data.rows);
      break;
    case "files":
      composer.mentions.offer(data.query, data.files);
      break;
    case "found":
      filesFound(data.paths);
      break;
    case "attach":
      composer.attach(data.attachments);
      break;
    case "unsent":
      composer.restore(data);
      break;
    case "focus":
      composer.focus();
      break;
  }
});
host.postMessage({ type: "ready" });
