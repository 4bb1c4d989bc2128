// Shows how a run ended, to a user who does not have it in the panel.

import { commandButtons, notify } from "./notify";
import type { Pages } from "./pages";
import { remediesFor } from "./problem";
import type { Row, Status } from "./protocol";
import { brief, quoted } from "./text";
import { joined } from "./words";

/** About what can be read before a notification hides itself. */
const shortAnswer = 200;

export async function showEnding(session: string, { text, remark, tone, detail, ending }: Row, pages: Pages): Promise<void> {
  const answer = ending?.answer.trim() ?? "";
  const report = ending?.report;
  const seen = remark ? ` [${remark}]` : "";

  if (ending?.stop !== "completed") {
    const message = detail ? `${text}: ${brief(detail, 800)}` : `${text}.`;
    notify(levelOfTone(tone), message + seen, commandButtons(remediesFor(ending), { session }));
  } else if (ending.actions?.includes("start_plan")) {
    // It is started where its checks can be read.
    notify("info", "The agent proposes a plan.", commandButtons({ "Show the Plan": "sessions" }, { session }));
  } else if (!report && answer.length <= shortAnswer && !answer.includes("\n")) {
    // Without a button, VS Code would show only the start of the text.
    notify("info", (answer || `${text}.`) + seen, commandButtons({ "Follow Up…": "followUp" }, { session }));
  } else if (!report) {
    await pages.show("Answer", session, `${answer}\n\n---\n${text}.${seen} To reply, run "agentd: Follow Up".\n`);
  }
  if (report) {
    await pages.show("Report", session, `${report}\n\n---\n\n${answer}\n\n---\n${text}.${seen}\n`);
  }
}

/** The user is at other work meanwhile, so no page opens. */
export function showIsolatedEnding(session: string, { title, copy, attempt }: Status, { text, tone }: Row): void {
  const message = joined(" · ", `${quoted(title)}: ${text}`, attempt, copy?.text);
  notify(levelOfTone(tone), message, commandButtons({ "Show the Run": "runs" }, { session }));
}

function levelOfTone(tone: Row["tone"]): "info" | "warning" | "error" {
  return tone === "error" || tone === "warning" ? tone : "info";
}
