// The commands that start, steer, answer and stop a run.

import { window, workspace } from "vscode";
import { commandButtons, notify } from "../notify";
import type { Pace } from "../pace";
import type { Pages } from "../pages";
import type { Panel } from "../panel/panel";
import { type Argument, type Command, type Standing, allowPrefix, answerOf, choicesOf, guidance, ownAnswer } from "../protocol";
import type { Questions } from "../questions";
import type { Runs } from "../runs";
import { codeEditor, selectionOf } from "../selection";
import type { Server } from "../server";
import { inert } from "../text";
import { Attempts } from "./attempts";
import type { Handlers } from "./register";

/** Returns the title and the hint of the box that asks for a command's prompt, if it needs one. */
function promptBox(command: string, { session, choice }: Argument): [string, string] | undefined {
  const boxes: Record<string, [string, string] | undefined> = {
    "agentd.ask": session ? ["Follow up", "Your reply to the agent"] : ["Ask agent", "What should the agent do?"],
    "agentd.auto": ["Start an autonomous run", "The task. The agent plans it, and works through it without asking"],
    "agentd.plan": session ? ["Revise the plan", "What should be different?"] : ["Plan first", "The task. The agent looks into it, changes nothing, and proposes a plan"],
    "agentd.steer": ["Steer the run", "What the agent should know or do, from its next step on"],
    "agentd.choose": choice === guidance ? ["Give guidance", "What should the agent do instead?"] : undefined,
  };
  return boxes[command];
}

async function choosePrefix(server: Server, { question, prefix: value }: Argument): Promise<unknown> {
  const prompt = "Commands that start with these words run without a question in this workspace.";
  const prefix = await window.showInputBox({ title: "Always allow a prefix", prompt, value, ignoreFocusOut: true });
  return prefix?.trim() ? server.execute("agentd.choose", { question, choice: "Always Allow", prefix }) : undefined;
}

async function typeAnswer(server: Server, { question }: Argument): Promise<unknown> {
  const prompt = await window.showInputBox({ title: "Answer the agent", placeHolder: "Your answer", ignoreFocusOut: true });
  return prompt?.trim() ? server.execute("agentd.choose", { question, choice: guidance, prompt }) : undefined;
}

/** Runs a server command. LSP cannot ask for text, so this adds the prompt or the prefix that some lack. */
export async function execute(server: Server, command: string, argument: Argument | string = {}): Promise<unknown> {
  if (typeof argument !== "string" && argument.choice === allowPrefix) {
    return choosePrefix(server, argument);
  }
  if (typeof argument !== "string" && argument.choice === ownAnswer) {
    return typeAnswer(server, argument);
  }
  const box = typeof argument === "string" || argument.prompt?.trim() ? undefined : promptBox(command, argument);
  if (!box || typeof argument === "string") {
    return server.execute(command, argument);
  }
  // Nobody should type a prompt only to hear that there is no server.
  if (!(await server.start())) {
    return undefined;
  }
  const prompt = await window.showInputBox({ title: box[0], placeHolder: box[1], ignoreFocusOut: true });
  return prompt?.trim() ? server.execute(command, { ...argument, prompt }) : undefined;
}

export function runCommands(server: Server, runs: Runs, questions: Questions, panel: Panel, pages: Pages, pace: Pace): Handlers {
  const attempts = new Attempts(server);
  const statusOf = (session?: string) => server.execute<Standing>("agentd.status", { session });
  /** Without an argument, a command means the session that the user is looking at. */
  const sessionMeant = async (argument?: Argument) => argument?.session ?? (await panel.watched())?.session;
  const onShown = (command: string) => async (argument?: Argument) => server.execute(command, { session: await sessionMeant(argument) });
  const selected = () => {
    const editor = codeEditor();
    return editor && !editor.selection.isEmpty ? selectionOf(editor) : {};
  };
  const onSelection = (command: string) => async () => {
    const editor = codeEditor();
    if (editor) {
      await server.execute(command, selectionOf(editor));
    } else {
      notify("info", "Open a file and select some code first.");
    }
  };
  /** Without a proposal, these commands of the server would resume whatever ran last. */
  const startPlan = (command: string) => async (argument?: Argument) => {
    const session = argument?.session ?? (runs.shown?.status.proposed ? runs.shown.session : undefined);
    if (session) {
      await server.execute(command, { session });
    } else {
      notify("info", "No plan waits to be started.", commandButtons({ "Plan First…": "plan" }));
    }
  };
  const choose = (picked?: Argument) => {
    if (picked) {
      pace.answered();
    }
    return picked && execute(server, "agentd.choose", picked);
  };

  return {
    ask() {
      const editor = codeEditor();
      return execute(server, "agentd.ask", editor && selectionOf(editor));
    },
    auto: () => execute(server, "agentd.auto", selected()),
    attempts: () => attempts.start(selected()),
    plan: () => execute(server, "agentd.plan", selected()),
    startPlan: startPlan("agentd.resume"),
    startPlanAlone: startPlan("agentd.auto"),
    async codeReview() {
      const branch = await window.showInputBox({ title: "Review with agent", placeHolder: "A branch, or just Enter for the uncommitted changes", ignoreFocusOut: true });
      const uri = codeEditor()?.document.uri;
      // The document only says which of several folders is meant.
      const about = uri && (workspace.workspaceFolders?.length ?? 0) > 1 ? { uri: uri.toString() } : {};
      return branch !== undefined && server.execute("agentd.slash", { ...about, prompt: `/review ${branch}`.trim() });
    },
    async followUp(argument?: Argument) {
      const about = selected();
      const status = await statusOf(await sessionMeant(argument));
      const running = status?.state === "running" || status?.state === "waiting";
      const revises = runs.shown?.session === status?.session && runs.shown?.status.proposed;
      const command = revises ? "agentd.plan" : "agentd.ask";
      return status && execute(server, running ? "agentd.steer" : command, { ...about, session: status.session });
    },
    async steer() {
      if (await execute(server, "agentd.steer", { session: runs.foremost?.session })) {
        window.setStatusBarMessage("The agent reads your message at its next step", 10_000);
      }
    },
    fix: onSelection("agentd.fix"),
    explain: onSelection("agentd.explain"),
    test: onSelection("agentd.test"),
    async custom() {
      const editor = codeEditor();
      const name = await pickCustom(server);
      const prompt = name && (await window.showInputBox({ title: `Agent: ${name}`, placeHolder: "Anything to add, or just Enter", ignoreFocusOut: true }));
      return name && prompt !== undefined && server.execute("agentd.custom", { ...(editor && selectionOf(editor)), name, prompt });
    },
    answer: async (argument?: Argument) => choose(await questions.pick(argument?.question)),
    /** A key binding gives the number of the choice. */
    choose(argument: Argument | number) {
      if (typeof argument !== "number") {
        return choose(argument);
      }
      const open = pace.keyPressed();
      const choice = open && choicesOf(open)[argument - 1];
      return choose(open && choice ? answerOf(open, choice) : undefined);
    },
    stop(argument?: Argument) {
      const { foremost } = runs;
      // Without a session, the server stops all the attempts at a task.
      const meant = foremost?.status.attempt ? undefined : foremost?.session;
      return server.execute("agentd.stop", { session: argument?.session ?? meant });
    },
    resume: onShown("agentd.resume"),
    undo: onShown("agentd.undo"),
    async transcript(argument?: Argument) {
      const session = await sessionMeant(argument);
      const transcript = await server.execute<{ session: string; text: string }>("agentd.transcript", { session });
      if (transcript) {
        await pages.show("Transcript", transcript.session, transcript.text, true);
      }
    },
    async status() {
      const status = await statusOf(await sessionMeant());
      if (status) {
        notify("info", describe(status), commandButtons(status.session ? { "Show Transcript": "transcript" } : {}, { session: status.session }));
      }
    },
  };
}

async function pickCustom(server: Server): Promise<string | undefined> {
  const all = await server.execute<Command[]>("agentd.commands");
  if (all?.length === 0) {
    notify("info", "There is no custom command yet. One is a Markdown file with a prompt, in the workspace's .agentd/commands folder.");
    return undefined;
  }
  const items = all?.map(({ name, description }) => ({ name, label: inert(name), description: inert(description) }));
  return items && (await window.showQuickPick(items, { title: "Run a custom command", matchOnDescription: true }))?.name;
}

function describe(status: Standing): string {
  if (status.state === "ended") {
    return `Session ${status.session}: ${status.outcome ?? "ended"}.`;
  }
  const states = { idle: "is not running", running: "is running", waiting: "waits for your answer" };
  return status.session ? `Session ${status.session} ${states[status.state]}.` : "The agent has not run in this workspace yet.";
}
