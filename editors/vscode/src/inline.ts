// Makes a question stand out at its code, and adds the choices that need typed text.
//
// The server places the question, as a diagnostic with lenses and quick fixes.

import {
  CodeAction,
  CodeActionKind,
  CodeLens,
  type Command,
  Disposable,
  OverviewRulerLane,
  ThemeColor,
  commands,
  languages,
  window,
} from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import type { Pace } from "./pace";
import { type Argument, answerOf, choicesOf } from "./protocol";
import type { Runs } from "./runs";
import { brief, visible } from "./text";

/** The source of the server's diagnostics. */
export const source = "agentd";

export function markQuestions(runs: Runs): Disposable {
  const mark = window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new ThemeColor("agentd.questionBackground"),
    overviewRulerColor: new ThemeColor("editorOverviewRuler.warningForeground"),
    overviewRulerLane: OverviewRulerLane.Full,
    after: { color: new ThemeColor("editorWarning.foreground"), margin: "0 0 0 3ch", fontStyle: "italic" },
  });
  const draw = () => {
    for (const editor of window.visibleTextEditors) {
      const questions = languages.getDiagnostics(editor.document.uri).filter((diagnostic) => diagnostic.source === source);
      editor.setDecorations(mark, questions.map(({ range, message }) => ({
        range,
        renderOptions: { after: { contentText: `agentd: ${brief(visible(message.split("\n")[0] ?? ""), 160)}` } },
      })));
    }
  };
  let open = false;
  return Disposable.from(
    mark,
    languages.onDidChangeDiagnostics(draw),
    window.onDidChangeVisibleTextEditors(draw),
    runs.onChange(() => {
      if (open !== runs.questions.length > 0) {
        open = !open;
        void commands.executeCommand("setContext", "agentd.question", open);
      }
    }),
  );
}

export function inlineChoices(runs: Runs, pace: Pace): Pick<Middleware, "handleDiagnostics" | "provideCodeLenses" | "provideCodeActions"> {
  /** An isolated run's question is not about the code that the user is editing meanwhile, so it stays out of it. */
  const belongsInCode = (about?: Argument): boolean => {
    const id = about?.question;
    return id === undefined || runs.running.some(({ status }) => status.question?.id === id && !status.copy);
  };
  /** Returns the number of a choice from 1, and the commands that follow it if it is the server's last. */
  const placeOf = (command?: Command): { number: number; added: Command[] } => {
    const { question, choice = "" } = command?.command === "agentd.choose" ? (command.arguments?.[0] as Argument) : ({} as Argument);
    const open = runs.questions.find(({ id }) => id === question);
    if (!open) {
      return { number: 0, added: [] };
    }
    const choices = choicesOf(open);
    const number = choices.indexOf(choice) + 1;
    const titles = number === open.choices.length ? choices.slice(number) : [];
    const added = titles.map((title) => ({ title, command: "agentd.choose", arguments: [answerOf(open, title)] }));
    return { number: open === runs.questionForKeys ? number : 0, added };
  };
  const numbered = (command: Command, number: number): Command =>
    number ? { ...command, title: `${command.title} (${number === 1 ? "Ctrl+Shift+" : ""}${number})`, tooltip: `Ctrl+Shift+${number}` } : command;

  return {
    handleDiagnostics: (uri, diagnostics, publish) => {
      publish(uri, diagnostics.filter((diagnostic) => belongsInCode((diagnostic as { data?: Argument }).data)));
    },
    provideCodeLenses: async (document, token, provide) => {
      const lenses = await provide(document, token);
      await pace.afterDoubleClick();
      const kept = lenses?.filter(({ command }) => belongsInCode(command?.arguments?.[0] as Argument | undefined));
      return kept?.flatMap(({ range, command }) => {
        const { number, added } = placeOf(command);
        const lens = new CodeLens(range, command && numbered(command, number));
        return [lens, ...added.map((next, i) => new CodeLens(range, numbered(next, number && number + 1 + i)))];
      });
    },
    provideCodeActions: async (document, range, context, token, provide) =>
      (await provide(document, range, context, token))?.flatMap((action): (Command | CodeAction)[] => {
        if (!(action instanceof CodeAction)) {
          return [action];
        }
        const { added } = placeOf(action.command);
        return [action, ...added.map((command) => Object.assign(new CodeAction(command.title, CodeActionKind.QuickFix), { command, diagnostics: action.diagnostics }))];
      }),
  };
}
