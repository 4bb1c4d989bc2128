// The page in the conversation panel. It draws what the extension sends, and keeps only the drafts.

import type { State, ToPage } from "../src/panel/messages";
import type { Spending } from "../src/protocol";
import { brief } from "../src/text";
import { Composer } from "./composer";
import { createDock } from "./dock";
import { type Child, h, icon, region, withProperties } from "./dom";
import { comeBack, keepingFocus } from "./focus";
import { host } from "./host";
import { Log } from "./log";
import { filesFound, forgetFiles } from "./references";
import { RunList } from "./runlist";
import { renderProblem, renderWelcome } from "./welcome";

const header = h("header", "line");
const problem = h("section", "card problem");
const welcome = h("main", "welcome");
const runs = new RunList();
const log = new Log();
const composer = new Composer(log.toEnd.bind(log));
const dock = createDock(() => composer.intent.choose(true));
document.body.append(runs.element, header, problem, welcome, log.element, dock.element, composer.element);

const showHeader = region(header, renderHeader);
const showProblem = region(problem, renderProblem);
const showWelcome = region(welcome, renderWelcome);

function renderHeader({ title, attempt, folder, spent }: { title: string; attempt?: string; folder?: string; spent: Spending }): Child[] {
  const { input, output } = spent;
  const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
  const tokens = (arrow: string, n: number, what: string) =>
    withProperties(h("span", "faint figure", icon(arrow), short.format(n)), { title: `${n.toLocaleString("en")} tokens ${what}` });
  return [
    withProperties(h("h1", "grow clip", title), { title }),
    attempt && withProperties(h("span", "faint clip", attempt), { title: attempt }),
    folder && withProperties(h("span", "faint figure folder", icon("root-folder"), folder), { title: "The folder that this session works in" }),
    input > 0 && tokens("arrow-small-up", input, "sent"),
    output > 0 && tokens("arrow-small-down", output, "received"),
    // Before the first reply, nothing is known of the price.
    (input > 0 || spent.cost !== null) && renderCost(spent),
  ];
}

function renderCost({ cost, money, estimated }: Spending): Child {
  if (cost === null) {
    return withProperties(h("span", "figure cost", "$?"), { title: "The model's price is unknown" });
  }
  const title = estimated ? "The cost of this session, in part an estimate" : "The cost of this session";
  return money && withProperties(h("span", "figure cost", money), { title });
}

let moment = "";

function update(state: State): void {
  const { session } = state;
  const now = `${session?.id ?? ""} ${session?.status.step ?? ""} ${session?.status.copy?.state ?? ""}`;
  if (now !== moment) {
    moment = now;
    forgetFiles();
  }
  showHeader(session && { title: brief(session.status.title, 300), attempt: session.status.attempt, folder: session.folder, spent: session.spent });
  runs.update(state.runs, session?.id);
  showProblem(state.problem);
  showWelcome(session || state.problem ? undefined : state.recent);
  log.element.hidden = !welcome.hidden;
  document.body.classList.toggle("idle", session?.status.state === "idle");
  document.body.classList.toggle("isolated", session?.status.copy !== undefined);
  dock.update(state);
  composer.update(state);
}

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  switch (data.type) {
    case "update":
      // This runs after the drawing, even if that fails.
      setTimeout(() => host.postMessage({ type: "drawn" }));
      keepingFocus(() => {
        update(data.state);
        if (data.append) {
          log.grow(data.from - 1, data.append);
        }
        log.update(data.state.session?.id ?? "", data.from, data.rows, data.keep);
      }, composer.focus.bind(composer));
      break;
    case "earlier":
      keepingFocus(() => log.prepend(data.from, data.rows), log.focus.bind(log));
      break;
    case "files":
      composer.mentions.offer(data.query, data.files);
      break;
    case "commands":
      composer.commands.offer(data.commands);
      break;
    case "giveBack":
      composer.turnTo(data.addressee);
      composer.giveBack(data.message);
      log.toEnd();
      break;
    case "found":
      filesFound(data.paths);
      break;
    case "attach":
      composer.turnTo(data.addressee);
      composer.attach(data.attachments);
      break;
    case "unsent":
      composer.takeBack(data.session, data);
      break;
    case "comeBack":
      comeBack(composer.focus.bind(composer));
      break;
    case "focus":
      composer.focus();
      break;
  }
});
host.postMessage({ type: "ready" });
