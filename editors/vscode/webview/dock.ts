// What stays in view above the input box: what the agent is doing, the open question, the plan and the changes to review.

import type { ChangedFile, State } from "../src/panel/messages";
import type { Plan, Question, Status, Task } from "../src/protocol";
import { count } from "../src/words";
import { changeCounts } from "./diff";
import { type Child, button, h, icon, iconButton, region, withProperties } from "./dom";
import { command } from "./host";
import { renderQuestion } from "./question";
import { indent, taskIcon } from "./tasks";

/** Of the changed files, the panel lists this many. */
const mostFiles = 100;

export function createDock(giveGuidance: () => void): { element: HTMLElement; update: (state: State) => void } {
  const plan = h("details", "fold plan");
  const changes = h("details", "fold changes");
  const question = withProperties(h("section", "card question"), { role: "alert" });
  const queue = h("div", "queue");
  const activity = h("div", "activity");
  const showPlan = region(plan, renderPlan);
  const showChanges = region(changes, renderChanges);
  const showQuestion = region(question, ({ open, elsewhere }: { open: Question; elsewhere: boolean }) => renderQuestion(open, elsewhere, giveGuidance));
  const showQueue = region(queue, renderQueue);
  const showActivity = region(activity, renderActivity);
  let planning = false;
  let asked: string | undefined;
  return {
    element: h("div", "dock", queue, activity, question, plan, changes),
    update({ session, changes: files }) {
      const status = session?.status;
      const running = status !== undefined && status.state !== "idle";
      const open = status?.question;
      // The plan is unfolded while it is worked through, and the report then takes its place.
      if (planning !== (running && status.auto === true)) {
        planning = !planning;
        plan.open = planning;
      }
      showPlan(session?.plan?.tasks?.length ? session.plan : undefined);
      showChanges(files.length > 0 ? files : undefined);
      showQuestion(open && { open, elsewhere: status.elsewhere === true });
      showQueue(status?.queued?.length ? { messages: status.queued, running } : undefined);
      showActivity(running && !open ? status : undefined);
      // Queued messages and an unfolded plan can fill the dock.
      if (open && open.id !== asked) {
        question.scrollIntoView({ block: "nearest" });
      }
      asked = open?.id;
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
