import * as path from "node:path";
import * as vscode from "vscode";
import type { LanguageClient, Location, Position } from "vscode-languageclient/node";
import { activeDocument } from "./documents";
import { initProgram } from "./settings";

/** Asks the server directly: the editor's own source action is dropped if it looks for quick fixes meanwhile. */
export async function fixAll(): Promise<void> {
  const document = activeDocument();
  if (!document) {
    return;
  }
  const version = document.version;
  const actions = await vscode.commands.executeCommand<vscode.CodeAction[]>(
    "vscode.executeCodeActionProvider",
    document.uri,
    new vscode.Range(0, 0, 0, 0),
    "source.fixAll.tfshape",
  );
  const edit = actions[0]?.edit;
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
  if (!document) {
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
