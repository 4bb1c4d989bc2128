// Shows how a run ended, to a user who does not have it in the panel.

import { commandButtons, notify } from "./notify";
import type { Pages } from "./pages";
import { remediesFor } from "./problem";
import type { Result } from "./protocol";
import { brief, fence } from "./text";
import { summary } from "./words";

/** About what can be read before a notification hides itself. */
const shortAnswer = 200;

/** An autonomous run has a report. */
export async function showResult(result: Result, report: string | undefined, pages: Pages): Promise<void> {
  const { session, stop, detail } = result;
  const answer = result.text.trim();
  const resume = { Resume: "resume" };

  if (stop === "cancelled" || stop === "saved") {
    notify("info", `${summary(result)}.`, commandButtons(resume, { session }));
  } else if (stop !== "completed") {
    notify("error", `${summary(result)}: ${brief(detail, 800)}`, commandButtons({ ...remediesFor(detail, stop), ...resume }, { session }));
  } else if (!report && answer.length <= shortAnswer && !answer.includes("\n")) {
    // Without a button, VS Code would show only the start of the text.
    notify("info", answer || `${summary(result)}.`, commandButtons({ "Follow Up…": "followUp" }, { session }));
  } else if (!report) {
    await pages.show("Answer", session, `${answer}\n\n---\n${summary(result)}. To reply, run "agentd: Follow Up".\n`);
  }
  if (report) {
    await pages.show("Report", session, `${fence("text", report)}\n\n${answer}\n`);
  }
}
