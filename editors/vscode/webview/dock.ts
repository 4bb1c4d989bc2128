// What stays in view above the input box: what the agent is doing, the open question, the plan, the copy, the changes to review, and the reply to a command.

import type { ChangedFile, Reply, State } from "../src/panel/messages";
import { type Question, type Status, isInquiry } from "../src/protocol";
import { count } from "../src/words";
import { renderCopy } from "./copy";
import { changeCounts } from "./diff";
import { type Child, button, h, icon, iconButton, region, withProperties } from "./dom";
import { command, host } from "./host";
import { createPlan } from "./plan";
import { renderQuestion } from "./question";

/** Of the changed files, the panel lists this many. */
const mostFiles = 100;

export function createDock(giveGuidance: () => void): { element: HTMLElement; update: (state: State) => void } {
  const plan = createPlan();
  const replyCard = withProperties(h("section", "card reply"), { role: "status" });
  const changes = h("details", "fold changes");
  const question = withProperties(h("section", "card question"), { role: "alert" });
  const copyBar = withProperties(h("section", "copy-bar"), { ariaLabel: "The copy of the workspace" });
  const queue = h("div", "queue");
  const activity = h("div", "activity");
  const showReply = region(replyCard, renderReply);
  const showChanges = region(changes, renderChanges);
  const showQuestion = region(question, ({ open, elsewhere }: { open: Question; elsewhere: boolean }) => renderQuestion(open, elsewhere, giveGuidance));
  const showCopy = region(copyBar, renderCopy);
  const showQueue = region(queue, renderQueue);
  const showActivity = region(activity, renderActivity);
  let asked: string | undefined;
  return {
    element: h("div", "dock", replyCard, queue, activity, question, plan.element, copyBar, changes),
    update({ session, reply, changes: files }) {
      const status = session?.status;
      const running = status !== undefined && status.state !== "idle";
      const open = status?.question;
      plan.update(session);
      showReply(reply);
      showCopy(session && status?.copy && { session: session.id, copy: status.copy });
      showChanges(files.length > 0 ? files : undefined);
      question.classList.toggle("inquiry", isInquiry(open));
      showQuestion(open && { open, elsewhere: status.elsewhere === true });
      showQueue(status?.queued?.length ? { messages: status.queued, running } : undefined);
      showActivity(running && !open ? status : undefined);
      // Queued messages and an unfolded plan can fill the dock.
      if (open && open.id !== asked) {
        question.scrollIntoView({ block: "nearest" });
      }
      asked = open?.id;
    },
  };
}

function renderReply({ command: title, text }: Reply): Child[] {
  const close = iconButton("close", "Close (Escape)", () => host.postMessage({ type: "closeReply" }));
  return [h("div", "line", h("h2", "grow clip", title), close), h("div", "table", ...text.trimEnd().split("\n").flatMap(replyCells))];
}

/** Columns that are lined up with spaces would fall apart where a narrow panel wraps them. */
function replyCells(line: string): HTMLElement[] {
  const [, term, meaning] = /^(\S+) {2,}(.*)$/.exec(line) ?? [];
  return term ? [h("span", "verbatim", term), h("span", "faint verbatim", meaning)] : [h("span", "whole verbatim", line)];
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

function renderActivity({ doing, position, retry, elsewhere, in_queue: inQueue }: Status): Child[] {
  const symbol = inQueue ? "watch" : "loading";
  return [
    h("div", retry ? "line warning" : "line", icon(retry ? "history" : symbol), h("span", "grow clip", doing), !retry && h("span", "faint", position)),
    retry && h("div", "faint verbatim reason", retry),
    elsewhere && h("div", "faint verbatim reason", "Another process is running this session. A message from here steers it."),
  ];
}
