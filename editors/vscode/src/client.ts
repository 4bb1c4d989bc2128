// The language client, as agentd needs it.

import { type LogOutputChannel, workspace } from "vscode";
import { CloseAction, ErrorAction, type InitializeParams, LanguageClient, type Middleware } from "vscode-languageclient/node";

/** The schemes of the documents that the server is told about. */
export const schemes = ["file", "untitled"];

export class Client extends LanguageClient {
  constructor(program: string, env: NodeJS.ProcessEnv, log: LogOutputChannel, middleware: Middleware, onClosed: () => void) {
    const settings = workspace.getConfiguration("agentd");
    super("agentd", "agentd", { command: program, args: settings.get("daemon") ? ["lsp", "--daemon"] : ["lsp"], options: { env } }, {
      documentSelector: schemes.map((scheme) => ({ scheme })),
      initializationOptions: settings.get("settings"),
      outputChannel: log,
      middleware,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          onClosed();
          return { action: CloseAction.DoNotRestart, handled: true };
        },
      },
    });
  }

  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { agentd: { view: true, review: true, language: true } };
    // The extension's own item in the status bar says more.
    params.capabilities.window = { ...params.capabilities.window, workDoneProgress: false };
  }

  /** Only logs. The library would show one failure up to three times, in its own words. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
