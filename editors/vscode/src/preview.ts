import * as path from "node:path";
import * as vscode from "vscode";
import { activeDocument } from "./documents";
import { previewRequest } from "./protocol";
import type { Server } from "./server";

export const PREVIEW_SCHEME = "tfshape-preview";

/** Read-only documents that the server writes. The query of each one's URI is the file that it is about. */
export class Previews implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly server: Server) {}

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    await this.server.started();
    const preview = await this.server.ask(previewRequest, vscode.Uri.parse(uri.query));
    if (preview === undefined) {
      return "The tfshape server did not answer.\n";
    }
    return preview?.text ?? "This file has no preview.\n";
  }

  /** Opens the preview of the active file beside it. */
  async open(): Promise<void> {
    const source = activeDocument()?.uri;
    await this.server.started();
    const preview = source && (await this.server.ask(previewRequest, source));
    if (!preview) {
      void vscode.window.showInformationMessage("Open a file of the module that you want to preview.");
      return;
    }
    const name = `/Preview ${path.posix.basename(source.path)}`;
    const uri = vscode.Uri.from({ scheme: PREVIEW_SCHEME, path: name, query: source.toString() });
    const document = await vscode.workspace.openTextDocument(uri);
    await vscode.languages.setTextDocumentLanguage(document, preview.language);
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: false });
  }

  refresh(): void {
    for (const { uri } of vscode.workspace.textDocuments) {
      if (uri.scheme === PREVIEW_SCHEME) {
        this.changed.fire(uri);
      }
    }
  }
}
