import * as vscode from "vscode";
import type { Location, Position } from "vscode-languageclient/node";
import { mentionSecondServer } from "./coexistence";
import { fixAll, runInit, showReferences } from "./commands";
import { isServed } from "./documents";
import { chooseEnvironment } from "./environment";
import { PREVIEW_SCHEME, Previews } from "./preview";
import { Server } from "./server";
import { SECTION } from "./settings";
import { Status } from "./status";
import { followTemplates, isNamedByModule } from "./templates";

let activeServer: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("tfshape", { log: true });
  const server = new Server(context, log);
  const status = new Status(server);
  const previews = new Previews(server);
  activeServer = server;

  // Any JSON file activates the extension, so the server waits for a file that is really ours.
  let wanted = false;
  const startIf = (isOurs: boolean): void => {
    if (isOurs && !wanted) {
      wanted = true;
      void server.restart();
      void mentionSecondServer(context.globalState);
    }
  };
  const startFor = (document: vscode.TextDocument): void => {
    startIf(isServed(document));
    if (!wanted) {
      void isNamedByModule(document).then(startIf);
    }
  };

  context.subscriptions.push(
    log,
    status,
    followTemplates(server),
    server.onDidChange(() => status.refresh()),
    server.onDidChange(() => {
      previews.refresh();
    }),
    vscode.workspace.registerTextDocumentContentProvider(PREVIEW_SCHEME, previews),
    vscode.window.onDidChangeActiveTextEditor(() => status.refresh()),
    vscode.workspace.onDidSaveTextDocument(() => status.refresh()),
    vscode.workspace.onDidOpenTextDocument(startFor),
    // A document is opened anew when its language changes.
    vscode.workspace.onDidOpenTextDocument(() => status.refresh()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.sendSettings()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (wanted && change.affectsConfiguration(`${SECTION}.serverPath`)) {
        await server.restart();
      } else if (change.affectsConfiguration(SECTION)) {
        await server.sendSettings();
      }
    }),
    vscode.commands.registerCommand("tfshape.fixAll", () => fixAll(server)),
    vscode.commands.registerCommand("tfshape.chooseEnvironment", () => chooseEnvironment(server)),
    vscode.commands.registerCommand("tfshape.showPreview", () => previews.open()),
    vscode.commands.registerCommand("tfshape.init", runInit),
    vscode.commands.registerCommand("tfshape.restart", () => server.restart()),
    vscode.commands.registerCommand("tfshape.showSchemas", () => status.showDetails()),
    vscode.commands.registerCommand("tfshape.showLog", () => {
      log.show();
    }),
    vscode.commands.registerCommand("tfshape.showReferences", (...args: [string, Position, Location[]]) =>
      showReferences(server.running, ...args),
    ),
  );
  vscode.workspace.textDocuments.forEach(startFor);
}

export async function deactivate(): Promise<void> {
  await activeServer?.stop();
}
