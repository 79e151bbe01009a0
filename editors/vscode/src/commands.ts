import * as path from "node:path";
import * as vscode from "vscode";
import { CodeActionRequest, type LanguageClient, type Location, type Position } from "vscode-languageclient/node";
import { activeDocument } from "./documents";
import type { Server } from "./server";
import { initProgram } from "./settings";

/** Asks the server directly: the editor drops its own search for code actions whenever any provider of them appears. */
export async function fixAll(server: Server): Promise<void> {
  const document = activeDocument();
  if (!document) {
    return;
  }
  const version = document.version;
  const client = await server.started();
  if (!client) {
    void vscode.window.showWarningMessage("The tfshape server is not running, so nothing was fixed.");
    return;
  }
  const start = { line: 0, character: 0 };
  const actions = await client.sendRequest(CodeActionRequest.type, {
    textDocument: client.code2ProtocolConverter.asTextDocumentIdentifier(document),
    range: { start, end: start },
    context: { diagnostics: [], only: ["source.fixAll.tfshape"] },
  });
  const action = actions?.[0];
  const edit = action && "edit" in action && (await client.protocol2CodeConverter.asWorkspaceEdit(action.edit));
  if (document.version !== version) {
    void vscode.window.showInformationMessage("The file changed meanwhile, so nothing was fixed.");
  } else if (edit) {
    await vscode.workspace.applyEdit(edit);
  } else {
    void vscode.window.showInformationMessage("There is no safe fix to apply in this file.");
  }
}

/** Runs `init` in the folder of the active file. The server notices the result by itself. */
export async function runInit(): Promise<void> {
  const document = activeDocument();
  if (!document || document.isUntitled) {
    await vscode.window.showInformationMessage("Open a file of the module that you want to initialise.");
  } else if (!vscode.workspace.isTrusted) {
    await vscode.window.showWarningMessage("Trust this workspace first: init downloads the programs that it names.");
  } else {
    const command = `${initProgram(document.uri)} init`;
    const terminal = vscode.window.createTerminal({ name: command, cwd: path.dirname(document.uri.fsPath) });
    terminal.show();
    terminal.sendText(command);
  }
}

/** The reference lens's command. Its arguments come in the protocol's shapes, which the editor does not accept. */
export async function showReferences(
  client: LanguageClient | undefined,
  ...[uri, position, locations]: [string, Position, Location[]]
): Promise<void> {
  const convert = client?.protocol2CodeConverter;
  if (convert) {
    await vscode.commands.executeCommand(
      "editor.action.showReferences",
      convert.asUri(uri),
      convert.asPosition(position),
      locations.map((location) => convert.asLocation(location)),
    );
  }
}
