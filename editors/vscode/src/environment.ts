import * as vscode from "vscode";
import { activeDocument } from "./documents";
import { environmentsRequest } from "./protocol";
import type { Server } from "./server";
import { SECTION } from "./settings";

export const ALL_ENVIRONMENTS = "All environments";

/** Lets the user pick the environment whose values are shown, and keeps the choice in the workspace's settings. */
export async function chooseEnvironment(server: Server): Promise<void> {
  const document = activeDocument();
  await server.started();
  const environments = document && (await server.ask(environmentsRequest, document.uri));
  if (!environments || (environments.names.length === 0 && environments.chosen === null)) {
    void vscode.window.showInformationMessage(
      "The active file has no environments. Each is a .tfvars file of a root module, or an entry in tfshape.toml.",
    );
    return;
  }
  const items = [...environments.names, null].map((name) => ({
    label: name ?? ALL_ENVIRONMENTS,
    description: name === environments.chosen ? "current" : undefined,
    name,
  }));
  const picked = await vscode.window.showQuickPick(items, { placeHolder: "Select the environment whose values are shown" });
  if (picked) {
    const { Global, Workspace } = vscode.ConfigurationTarget;
    const target = vscode.workspace.workspaceFolders ? Workspace : Global;
    await vscode.workspace.getConfiguration(SECTION).update("environment", picked.name ?? "", target);
  }
}
