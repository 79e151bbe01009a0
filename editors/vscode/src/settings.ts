import * as vscode from "vscode";

export const SECTION = "tfshape";

export interface ServerSettings {
  schemas: string[];
  runProviders: boolean;
  inlayHints: boolean;
  referenceLens: boolean;
  environment: string;
}

/** The only source of the settings that the server is sent, so that Restricted Mode holds on every route. */
export function serverSettings(): ServerSettings {
  const section = vscode.workspace.getConfiguration(SECTION);
  const trusted = vscode.workspace.isTrusted;
  return {
    schemas: trusted ? section.get("schemas", []) : [],
    runProviders: trusted && section.get("runProviders", true),
    inlayHints: section.get("inlayHints", true),
    referenceLens: section.get("referenceLens", false),
    environment: section.get("environment", ""),
  };
}

/** The setting is machine-scoped, so a workspace cannot name a program. */
export function serverBinary(context: vscode.ExtensionContext): string {
  const configured = vscode.workspace.getConfiguration(SECTION).get<string>("serverPath", "");
  return configured || context.asAbsolutePath(process.platform === "win32" ? "server/tfshape.exe" : "server/tfshape");
}

export function initProgram(file: vscode.Uri): "terraform" | "tofu" {
  const configured = vscode.workspace.getConfiguration(SECTION, file).get<string>("initProgram");
  return configured === "tofu" || /\.tofu(test\.hcl|\.json)?$/.test(file.path) ? "tofu" : "terraform";
}
