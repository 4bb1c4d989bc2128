// What stays in view above the input box: the plan, the changes to review, the open question and what the agent is doing.

import type { Progress } from "../src/conversation";
import type { ChangedFile, State } from "../src/panel/messages";
import { type Plan, type Question, type Task, answerOf, choicesOf, guidance } from "../src/protocol";
import { closedTasks, count, joined, progressOf, spaced } from "../src/words";
import { changeCounts, diffBlock, parseDiff } from "./diff";
import { type Child, button, h, icon, iconButton, region, withProperties } from "./dom";
import { command } from "./host";
import { refer } from "./references";

/** Of the changed files, the panel lists this many. */
const mostFiles = 100;

export function createDock(focusInput: () => void): { element: HTMLElement; update: (state: State) => void } {
  const plan = h("details", "fold plan");
  const changes = h("details", "fold changes");
  const question = withProperties(h("section", "card question"), { role: "alert" });
  const activity = h("div", "activity");
  const showPlan = region(plan, renderPlan);
  const showChanges = region(changes, renderChanges);
  const showQuestion = region(question, (open: Question) => renderQuestion(open, focusInput));
  const showActivity = region(activity, renderActivity);
  let planning = false;
  return {
    element: h("div", "dock", activity, plan, changes, question),
    update({ session, changes: files }) {
      const progress = session?.progress;
      const answering = question.contains(document.activeElement);
      // The plan is unfolded while it is worked through, and the report then takes its place.
      if (planning !== (progress?.turn !== undefined)) {
        plan.open = planning = !planning;
      }
      showPlan(session?.plan);
      showChanges(files.length > 0 ? files : undefined);
      showQuestion(progress?.question);
      if (answering && question.hidden && document.hasFocus()) {
        focusInput();
      }
      showActivity(progress && !progress.question ? progress : undefined);
      const list = plan.querySelector("ol");
      const current = list?.querySelector<HTMLElement>(".in_progress");
      if (list && current && !list.matches(":hover, :focus")) {
        list.scrollTop = current.offsetTop - list.clientHeight / 2;
      }
    },
  };
}

function renderPlan(plan: Plan): Child[] {
  const depths = new Map<number | undefined, number>();
  const tasks = plan.tasks.map((task) => {
    const depth = (depths.get(task.parent) ?? -1) + 1;
    depths.set(task.id, depth);
    return renderTask(task, depth);
  });
  const bar = withProperties(h("progress"), { max: plan.tasks.length, value: closedTasks(plan) });
  return [
    h("summary", "line", icon("chevron-right"), withProperties(h("span", "grow clip", plan.goal), { title: plan.goal }), h("span", "faint", progressOf(plan)), bar),
    h("ol", "", ...tasks),
  ];
}

function renderTask({ title, status, check, result, verified, attempts }: Task, depth: number): HTMLElement {
  const icons = { pending: "circle-large", in_progress: "arrow-circle-right", done: "pass-filled", skipped: "circle-slash" };
  const tag = verified ? "verified" : status === "skipped" ? "skipped" : status !== "done" && attempts && count(attempts, "failed attempt");
  const item = h("li", status, icon(icons[status], spaced(status)), withProperties(h("span", "grow", title), { title: result ?? "" }), tag ? withProperties(h("span", "faint", tag), { title: check ?? "" }) : undefined);
  item.style.paddingLeft = `${Math.min(depth, 4) * 16}px`;
  return item;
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
  const { text, details, diff, path, line } = question;
  const [headline = "", ...more] = text.split("\n");
  const choices = choicesOf(question).map((choice, i) =>
    withProperties(button(i === 0 ? "primary" : "", choice === guidance ? giveGuidance : command("choose", answerOf(question, choice)), choice), { title: `Ctrl+Shift+${i + 1}` }),
  );
  const place = path && joined(":", path, line !== undefined && String(line));
  return [
    h("h2", "", icon("question"), h("span", "grow", ...renderHeadline(headline))),
    h(
      "div",
      "details",
      more.length > 0 && h("div", "faint verbatim", ...more.join("\n").split(/`([^`]*)`/).map((part, i) => (i % 2 === 1 ? h("code", "", part) : part))),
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

function renderActivity({ step, turn, doing, retry, queued }: Progress): Child[] {
  return [
    ...queued.map((text) => h("div", "prompt queued", h("div", "verbatim", text), h("div", "about", icon("watch"), "The agent reads this at its next step"))),
    h(
      "div",
      retry ? "line warning" : "line",
      icon(retry ? "history" : "loading"),
      h("span", "grow clip", doing),
      !retry && h("span", "faint", joined(" · ", turn && (turn.turn > turn.of ? "wrapping up" : `turn ${turn.turn} of ${turn.of}`), step > 0 && `step ${step}`)),
    ),
    retry && h("div", "faint verbatim reason", retry),
  ];
}
