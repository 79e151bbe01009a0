import * as vscode from "vscode";

const HASHICORP_EXTENSION = "hashicorp.terraform";
const HASHICORP_SETTING = "terraform.languageServer.enable";
const TOLD_KEY = "toldAboutSecondServer";

/** Two servers show everything twice. Says once how to turn the other off, and leaves the choice to the user. */
export async function mentionSecondServer(state: vscode.Memento): Promise<void> {
  const isOn =
    vscode.extensions.getExtension(HASHICORP_EXTENSION) !== undefined &&
    vscode.workspace.getConfiguration().get<boolean>(HASHICORP_SETTING, true);
  if (!isOn || state.get<boolean>(TOLD_KEY)) {
    return;
  }
  await state.update(TOLD_KEY, true);
  const choice = await vscode.window.showInformationMessage(
    "HashiCorp's Terraform extension runs a language server too, so some things will show twice. " +
      `To use tfshape alone, set ${HASHICORP_SETTING} to false.`,
    "Open Settings",
  );
  if (choice) {
    await vscode.commands.executeCommand("workbench.action.openSettings", HASHICORP_SETTING);
  }
}
