// What stays in view above the input box: the plan, the changes to review, the open question and what the agent is doing.

import type { ChangedFile, State } from "../src/panel/messages";
import { type Plan, type Question, type Status, type Task, answerOf, choicesOf, guidance } from "../src/protocol";
import { count, joined } from "../src/words";
import { changeCounts, diffBlock, parseDiff } from "./diff";
import { type Child, button, h, icon, iconButton, region, withProperties } from "./dom";
import { command } from "./host";
import { refer } from "./references";
import { indent, taskIcon } from "./tasks";

/** Of the changed files, the panel lists this many. */
const mostFiles = 100;

export function createDock(focusInput: () => void): { element: HTMLElement; update: (state: State) => void } {
  const plan = h("details", "fold plan");
  const changes = h("details", "fold changes");
  const question = withProperties(h("section", "card question"), { role: "alert" });
  const queue = h("div", "queue");
  const activity = h("div", "activity");
  const showPlan = region(plan, renderPlan);
  const showChanges = region(changes, renderChanges);
  const showQuestion = region(question, (open: Question) => renderQuestion(open, focusInput));
  const showQueue = region(queue, renderQueue);
  const showActivity = region(activity, renderActivity);
  let planning = false;
  return {
    element: h("div", "dock", queue, activity, plan, changes, question),
    update({ session, changes: files }) {
      const status = session?.status;
      const running = status !== undefined && status.state !== "idle";
      // Only the process that runs a session can answer its question.
      const open = status?.elsewhere ? undefined : status?.question;
      const answering = question.contains(document.activeElement);
      // The plan is unfolded while it is worked through, and the report then takes its place.
      if (planning !== (running && status.auto === true)) {
        planning = !planning;
        plan.open = planning;
      }
      showPlan(session?.plan?.tasks?.length ? session.plan : undefined);
      showChanges(files.length > 0 ? files : undefined);
      showQuestion(open);
      if (answering && question.hidden && document.hasFocus()) {
        focusInput();
      }
      showQueue(status?.queued?.length ? { messages: status.queued, running } : undefined);
      showActivity(running && !open ? status : undefined);
      const list = plan.querySelector("ol");
      const current = list?.querySelector<HTMLElement>(".current");
      if (list && current && !list.matches(":hover, :focus")) {
        list.scrollTop = current.offsetTop - list.clientHeight / 2;
      }
    },
  };
}

function renderPlan({ goal, progress, closed, current, tasks = [] }: Plan): Child[] {
  const items = tasks.map(renderTask);
  items[current]?.classList.add("current");
  const bar = withProperties(h("progress"), { max: tasks.length, value: closed });
  return [
    h("summary", "line", icon("chevron-right"), withProperties(h("span", "grow clip", goal), { title: goal }), h("span", "faint", progress), bar),
    h("ol", "", ...items),
  ];
}

function renderTask({ title, status, state, depth, remark, check = "", result = "" }: Task): HTMLElement {
  const name = withProperties(h("span", "grow", title), { title: result });
  const tag = remark && withProperties(h("span", "faint", remark), { title: check });
  return indent(h("li", status, taskIcon(status, state), name, tag), depth);
}

function renderChanges(files: ChangedFile[]): Child[] {
  const total = (side: "added" | "removed") => files.reduce((n, file) => n + file[side], 0);
  const items = files.slice(0, mostFiles).map(({ uri, name, folder, added, removed }) =>
    h(
      "li",
      "",
      withProperties(button("plain grow", command("showDiff", { uri }), h("span", "clip", name), h("span", "faint clip", folder), changeCounts(added, removed)), { title: "Show the diff" }),
      iconButton("check", `Keep the changes in ${name}`, command("keepFile", { uri })),
      iconButton("discard", `Revert the changes in ${name}`, command("revertFile", { uri })),
    ),
  );
  return [
    h(
      "summary",
      "line",
      icon("chevron-right"),
      h("span", "clip", count(files.length, "file")),
      h("span", "grow", changeCounts(total("added"), total("removed"))),
      withProperties(button("small primary", command("keepAll"), "Keep"), { title: "Keep all the agent's changes" }),
      withProperties(button("small", command("revertAll"), "Revert"), { title: "Revert all the agent's changes" }),
      iconButton("diff-multiple", "Show all the changes", command("review")),
    ),
    h("ol", "", ...items),
  ];
}

function renderQuestion(question: Question, giveGuidance: () => void): Child[] {
  const { title, reason, details, diff, path, line } = question;
  const choices = choicesOf(question).map((choice, i) =>
    withProperties(button(i === 0 ? "primary" : "", choice === guidance ? giveGuidance : command("choose", answerOf(question, choice)), choice), { title: `Ctrl+Shift+${i + 1}` }),
  );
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
    h("div", "buttons", ...choices),
    h("div", "faint", `Keys: Ctrl+Shift+1 to ${choices.length}`),
  ];
}

/** The server puts a command between backticks. One that has its own keeps them, since they change what it does. */
function renderHeadline(text: string): Child[] {
  const [, before, code, after] = /^([^`]*)`(.*)`([^`]*)$/.exec(text) ?? [];
  return code ? [before, h("code", "", code), h("span", "aside", after)] : [text];
}

function renderQueue({ messages, running }: { messages: string[]; running: boolean }): Child[] {
  const when = running ? "The agent reads this at its next step" : "The agent reads this when the session goes on";
  return messages.map((text) => h("div", "prompt queued", h("div", "verbatim", text), h("div", "about", icon("watch"), when)));
}

function renderActivity({ doing, position, retry, elsewhere }: Status): Child[] {
  return [
    h("div", retry ? "line warning" : "line", icon(retry ? "history" : "loading"), h("span", "grow clip", doing), !retry && h("span", "faint", position)),
    retry && h("div", "faint verbatim reason", retry),
    elsewhere && h("div", "faint verbatim reason", "Another process is running this session. A message from here steers it."),
  ];
}
