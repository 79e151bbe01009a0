import * as vscode from "vscode";
import { activeDocument } from "./documents";
import { type ProviderSchema, type Schemas, schemasRequest } from "./protocol";
import type { Server } from "./server";

/** More names than this would crowd the status bar; the tooltip has them all. */
const NAMES_SHOWN = 3;

/** The status bar item that tells where the schemas of the active file's module came from. */
export class SchemaStatus implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("schemas", vscode.StatusBarAlignment.Right);
  private providers: ProviderSchema[] = [];
  private unchecked: string[] = [];
  private latestRefresh = 0;

  constructor(private readonly server: Server) {
    this.item.name = "tfshape Schemas";
  }

  async refresh(): Promise<void> {
    const refresh = ++this.latestRefresh;
    const document = activeDocument();
    const schemas = document && (await this.ask(document));
    if (refresh !== this.latestRefresh) {
      return;
    }
    this.providers = schemas?.providers ?? [];
    this.unchecked = schemas?.unchecked ?? [];
    if (document) {
      this.render();
    } else {
      this.item.hide();
    }
  }

  async showDetails(): Promise<void> {
    const items = this.providers.map((provider) => ({
      label: provider.name,
      description: provider.origin,
      detail: provider.failure ?? provider.reason,
    }));
    await vscode.window.showQuickPick(items, {
      title: "Provider schemas of this module",
      placeHolder: items.length === 0 ? "The active file belongs to no module with providers" : undefined,
    });
  }

  dispose(): void {
    this.item.dispose();
  }

  private async ask(document: vscode.TextDocument): Promise<Schemas | undefined> {
    const client = this.server.running;
    if (!client) {
      return undefined;
    }
    try {
      const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
      return await client.sendRequest(schemasRequest, { textDocument });
    } catch (error) {
      client.warn("Could not ask the server for its schemas.", error, false);
      return undefined;
    }
  }

  private render(): void {
    if (this.server.failed) {
      this.item.text = "$(error) tfshape";
      this.item.tooltip = "The server is not running. Click to start it again.";
      this.item.command = "tfshape.restart";
    } else {
      this.item.text = summary(this.providers, this.unchecked);
      this.item.tooltip = [...this.unchecked, details(this.providers)].join("\n\n");
      this.item.command = "tfshape.showSchemas";
    }
    this.item.show();
  }
}

function icon(providers: ProviderSchema[], unchecked: string[]): string {
  if (providers.some(({ trust }) => trust === "pending")) {
    return "$(sync~spin)";
  }
  const isLacking = providers.some(({ trust, failure }) => failure !== null || ["none", "editorOnly"].includes(trust));
  return isLacking || unchecked.length > 0 ? "$(warning)" : "$(check)";
}

function label({ name, trust, bundled }: ProviderSchema): string {
  if (trust === "none") {
    return `${name} (no schema)`;
  }
  return bundled ? `${name} (bundled)` : name;
}

function summary(providers: ProviderSchema[], unchecked: string[]): string {
  const names = providers.slice(0, NAMES_SHOWN).map(label);
  if (providers.length > NAMES_SHOWN) {
    names.push(`+${String(providers.length - NAMES_SHOWN)}`);
  }
  const totals = unchecked.slice(0, 1).map((line) => line.replace(/\.$/, ""));
  const title = `${icon(providers, unchecked)} tfshape${names.length > 0 ? ": " : ""}${names.join(", ")}`;
  return [title, ...totals].join(" · ");
}

function details(providers: ProviderSchema[]): string {
  const paragraphs = providers.map(({ name, origin, reason, failure }) => `${name}: ${origin}. ${failure ?? reason}`);
  if (providers.length === 0) {
    paragraphs.push("This module uses no provider.");
  }
  if (!vscode.workspace.isTrusted) {
    paragraphs.push("In Restricted Mode no provider is started.");
  }
  return paragraphs.join("\n\n");
}
