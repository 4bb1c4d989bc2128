// The plan: a proposal with its checks until it is started, and a checklist from then on.

import type { State } from "../src/panel/messages";
import type { Plan, Task } from "../src/protocol";
import { count } from "../src/words";
import { type Child, button, h, icon, region, withProperties } from "./dom";
import { command } from "./host";
import { indent, taskIcon } from "./tasks";

type Stage = "proposed" | "going" | "resting";

export function createPlan(): { element: HTMLElement; update: (session: State["session"]) => void } {
  const element = h("details", "fold plan");
  const show = region(element, renderPlan);
  let lastStage: Stage = "resting";
  return {
    element,
    update(session) {
      const stage = stageOf(session);
      // The plan is unfolded while it is read or worked through. The answer or the report then takes its place.
      if (stage !== lastStage) {
        lastStage = stage;
        element.open = stage !== "resting";
      }
      element.classList.toggle("proposed", stage === "proposed");
      show(session?.plan?.tasks?.length ? { plan: session.plan, session: session.id, proposed: stage === "proposed" } : undefined);
      const list = element.querySelector("ol");
      const current = list?.querySelector<HTMLElement>(".current");
      if (stage !== "proposed" && list && current && !list.matches(":hover, :focus")) {
        list.scrollTop = current.offsetTop - list.clientHeight / 2;
      }
    },
  };
}

function stageOf(session: State["session"]): Stage {
  if (session && session.status.state !== "idle") {
    return "going";
  }
  return session?.status.proposed ? "proposed" : "resting";
}

function renderPlan({ plan, session, proposed }: { plan: Plan; session: string; proposed: boolean }): Child[] {
  const { goal, progress, closed, current, tasks = [] } = plan;
  const items = tasks.map(proposed ? renderProposedTask : renderTask);
  items[current]?.classList.add("current");
  const bar = withProperties(h("progress"), { max: tasks.length, value: closed });
  const title = withProperties(h("span", "grow clip", goal), { title: goal });
  return [
    h("summary", "line", icon("chevron-right"), title, h("span", "faint", proposed ? count(tasks.length, "task") : progress), bar),
    h("ol", "", ...items),
    proposed && renderStart(session),
  ];
}

function renderTask({ title, status, state, depth, remark, check = "", result = "" }: Task): HTMLElement {
  const name = withProperties(h("span", "grow", title), { title: result });
  const tag = remark && withProperties(h("span", "faint", remark), { title: check });
  return indent(h("li", status, taskIcon(status, state), name, tag), depth);
}

/** A check is a command that will run, so it is shown whole. */
function renderProposedTask({ title, status, state, depth, check }: Task): HTMLElement {
  const checkLine = check && h("div", "check faint", "Check: ", h("code", "verbatim", check));
  return indent(h("li", status, taskIcon(status, state), h("div", "grow", title, checkLine)), depth);
}

function renderStart(session: string): HTMLElement {
  return h(
    "div",
    "buttons",
    withProperties(button("primary", command("startPlan", { session }), "Start"), { title: "The agent works through the plan, and asks where the approval mode says so" }),
    withProperties(button("", command("startPlanAlone", { session }), "Start Alone"), { title: "The agent works through the plan without asking" }),
  );
}
