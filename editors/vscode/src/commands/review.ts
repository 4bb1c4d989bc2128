// The commands that keep, revert and show the agent's changes.

import { Uri, commands } from "vscode";
import { commandButtons, notify } from "../notify";
import { type Argument, isUnapplied } from "../protocol";
import type { Review } from "../review";
import type { Runs } from "../runs";
import { codeEditor } from "../selection";
import type { Server } from "../server";
import type { Handlers } from "./register";

export function reviewCommands(server: Server, review: Review, runs: Runs): Handlers {
  /** The panel names a file as the server does, and a menu by its Uri. */
  const fileOf = (argument?: Argument | Uri) => (argument instanceof Uri ? argument : argument?.uri ? Uri.parse(argument.uri) : codeEditor()?.document.uri);
  const onHunk = (command: string) => () => {
    const editor = codeEditor();
    const hunk = editor && review.hunkAt(editor);
    if (!hunk) {
      notify("info", "The cursor is not in a change of the agent's.", commandButtons({ "Go to Next Change": "nextChange" }));
    }
    return hunk && server.execute(command, { uri: editor.document.uri.toString(), hunk: hunk.id });
  };
  const onFile = (command: string) => (argument?: Argument | Uri) => {
    const file = fileOf(argument);
    return file && server.execute(command, { uri: file.toString() });
  };
  return {
    keepChange: onHunk("agentd.keep"),
    revertChange: onHunk("agentd.revert"),
    keepFile: onFile("agentd.keep"),
    revertFile: onFile("agentd.revert"),
    keepAll: () => server.execute("agentd.keep"),
    revertAll: () => server.execute("agentd.revert"),
    nextChange: () => review.jump(1),
    previousChange: () => review.jump(-1),
    showDiff(argument?: Argument | Uri) {
      const file = fileOf(argument);
      return review.showDiff(file && review.hunksOf(file).length > 0 ? file : undefined);
    },
    async review() {
      const { shown } = runs;
      if (review.all.length === 0 && isUnapplied(shown?.status.copy)) {
        await commands.executeCommand("agentd-vscode.diffCopy", { session: shown?.session });
        return;
      }
      if (review.all.length === 0) {
        await review.fetch(shown?.session ?? "last");
      }
      await review.showDiff();
    },
  };
}
