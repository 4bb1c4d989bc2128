// Marks the agent's changes in the editors.

import { type DecorationOptions, Disposable, MarkdownString, OverviewRulerLane, Range, ThemeColor, commands, window } from "vscode";
import type { Hunk } from "./protocol";
import { type Review, lastLine, linesAdded, linesRemoved } from "./review";
import { brief, fence, visible } from "./text";
import { count } from "./words";

export function markChanges(review: Review): Disposable {
  const ruler = (color: string) => ({ isWholeLine: true, overviewRulerColor: new ThemeColor(color), overviewRulerLane: OverviewRulerLane.Left });
  const added = window.createTextEditorDecorationType({
    ...ruler("editorOverviewRuler.addedForeground"),
    backgroundColor: new ThemeColor("diffEditor.insertedLineBackground"),
  });
  // An extension cannot put lines between the lines, so the old text follows the first new one.
  const removed = window.createTextEditorDecorationType({
    ...ruler("editorOverviewRuler.deletedForeground"),
    borderColor: new ThemeColor("editorGutter.deletedBackground"),
    borderStyle: "solid",
    borderWidth: "1px 0 0 0",
    after: { color: new ThemeColor("editorCodeLens.foreground"), backgroundColor: new ThemeColor("diffEditor.removedLineBackground"), margin: "0 0 0 3ch" },
  });

  const draw = () => {
    for (const editor of window.visibleTextEditors) {
      // The diff view, which has no column, marks them itself.
      const hunks = editor.viewColumn === undefined ? [] : review.hunksOf(editor.document.uri);
      editor.setDecorations(added, hunks.filter((hunk) => linesAdded(hunk) > 0).map(({ range }) => new Range(range.start.line, 0, lastLine(range), 0)));
      editor.setDecorations(removed, hunks.filter((hunk) => hunk.removed !== "").map(oldText));
    }
    const active = window.activeTextEditor?.document.uri;
    void commands.executeCommand("setContext", "agentd.fileChanged", active !== undefined && review.hunksOf(active).length > 0);
  };
  return Disposable.from(added, removed, review.onChange(draw), window.onDidChangeVisibleTextEditors(draw), window.onDidChangeActiveTextEditor(draw));
}

function oldText(hunk: Hunk): DecorationOptions {
  const lines = linesRemoved(hunk).map(visible);
  const first = brief(lines.find((line) => line.trim())?.trim() ?? "", 80);
  const shown = lines.slice(0, 200).map((line) => `-${line}`).join("\n");
  return {
    range: new Range(hunk.range.start.line, 0, hunk.range.start.line, Number.MAX_SAFE_INTEGER),
    hoverMessage: new MarkdownString(`The agent removed ${count(lines.length, "line")} here:\n${fence("diff", shown)}`),
    renderOptions: { after: { contentText: lines.length === 1 && first ? `− ${first}` : `− ${count(lines.length, "line")}${first && `: ${first} …`}` } },
  };
}
