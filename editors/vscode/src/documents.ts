import * as vscode from "vscode";

/** By name, not by language: the JSON forms are `json`, and other extensions give these files ids of their own. */
export const documentSelector = [
  { scheme: "file", pattern: "**/*.{tf,tofu,tfvars,hcl,nomad,tfbackend,tftpl}" },
  { scheme: "file", pattern: "**/*.{tf,tofu,tfvars,tftest,tofutest}.json" },
  // These have no name to go by.
  ...["terraform", "opentofu", "hcl"].map((language) => ({ scheme: "untitled", language })),
];

/** The URIs of the templates that the running server serves beside those. */
export const adopted = new Set<string>();

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(documentSelector, document) > 0 || adopted.has(document.uri.toString());
}

/** The document in the active editor, if it is one of ours. */
export function activeDocument(): vscode.TextDocument | undefined {
  const document = vscode.window.activeTextEditor?.document;
  return document && isServed(document) ? document : undefined;
}
