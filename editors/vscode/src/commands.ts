import * as path from "node:path";
import * as vscode from "vscode";
import type { LanguageClient, Location, Position } from "vscode-languageclient/node";
import { activeDocument } from "./documents";
import { initProgram } from "./settings";

export async function fixAll(): Promise<void> {
  await vscode.commands.executeCommand("editor.action.sourceAction", { kind: "source.fixAll.tfshape", apply: "first" });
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
