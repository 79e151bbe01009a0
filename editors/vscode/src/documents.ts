import * as vscode from "vscode";

/** By name, not by language: the JSON forms are `json`, and other extensions give these files ids of their own. */
export const documentSelector = [
  { scheme: "file", pattern: "**/*.{tf,tofu,tfvars,hcl}" },
  { scheme: "file", pattern: "**/*.{tf,tofu,tfvars,tftest,tofutest}.json" },
];

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(documentSelector, document) > 0;
}

/** The document in the active editor, if it is one of ours. */
export function activeDocument(): vscode.TextDocument | undefined {
  const document = vscode.window.activeTextEditor?.document;
  return document && isServed(document) ? document : undefined;
}
