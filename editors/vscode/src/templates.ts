import { randomUUID } from "node:crypto";
import { readFile, readdir } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { type DynamicFeature, type LanguageClient, TextDocumentSyncKind } from "vscode-languageclient/node";
import { adopted, isServed } from "./documents";
import { isTemplateRequest } from "./protocol";
import type { Server } from "./server";

/** A file's own folder and so many above it are searched for a module that names it. */
const FOLDERS_ABOVE = 3;

/** Whether a file is likely enough a template to start the server, which can tell. */
export async function isNamedByModule({ uri }: vscode.TextDocument): Promise<boolean> {
  const quoted = `${path.basename(uri.fsPath)}"`;
  let folder = uri.fsPath;
  for (let level = 0; uri.scheme === "file" && level <= FOLDERS_ABOVE; level++) {
    folder = path.dirname(folder);
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    for (const entry of entries.filter((it) => it.isFile() && /\.(tf|tofu)$/.test(it.name))) {
      const text = await readFile(path.join(folder, entry.name), "utf8").catch(() => "");
      if (text.includes("templatefile") && text.includes(quoted)) {
        return true;
      }
    }
  }
  return false;
}

/** Serves each file that `templatefile` reads under a name that does not tell. It keeps its language and its formatter. */
export function followTemplates(server: Server): vscode.Disposable {
  let client: LanguageClient | undefined;
  const consider = (document: vscode.TextDocument | undefined): void => {
    if (client && document) {
      adoptIfTemplate(client, document).catch((error: unknown) => {
        client?.warn("Could not ask the server about a template.", error, false);
      });
    }
  };
  return vscode.Disposable.from(
    server.onDidChange(() => {
      if (client !== server.running) {
        client = server.running;
        adopted.clear();
        void client?.start().then(() => {
          vscode.workspace.textDocuments.forEach(consider);
        });
      }
    }),
    vscode.workspace.onDidOpenTextDocument(consider),
    // A call may have been written meanwhile.
    vscode.window.onDidChangeActiveTextEditor((editor) => {
      consider(editor?.document);
    }),
  );
}

async function adoptIfTemplate(client: LanguageClient, document: vscode.TextDocument): Promise<void> {
  const isOpen = (): boolean => document.uri.scheme === "file" && !isServed(document) && client.isRunning();
  const identifier = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
  if (!isOpen() || !(await client.sendRequest(isTemplateRequest, identifier)) || !isOpen()) {
    return;
  }
  adopted.add(document.uri.toString());
  const documentSelector = [{ scheme: "file", pattern: document.uri.fsPath.replace(/[*?[\]{}]/g, "[$&]") }];
  const offered = client.initializeResult?.capabilities ?? {};
  const features = {
    didOpen: true,
    didChange: { syncKind: TextDocumentSyncKind.Incremental },
    didClose: true,
    completion: offered.completionProvider,
    hover: offered.hoverProvider,
    signatureHelp: offered.signatureHelpProvider,
    definition: offered.definitionProvider,
    references: offered.referencesProvider,
    rename: offered.renameProvider,
    codeAction: offered.codeActionProvider,
    semanticTokens: offered.semanticTokensProvider,
  };
  const getFeature = client.getFeature.bind(client) as unknown as (method: string) => DynamicFeature<object>;
  for (const [name, options] of Object.entries(features)) {
    const registerOptions = { ...(typeof options === "object" ? options : {}), documentSelector };
    getFeature(`textDocument/${name}`).register({ id: randomUUID(), registerOptions });
  }
}
