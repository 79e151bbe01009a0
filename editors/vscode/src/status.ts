import * as vscode from "vscode";
import { activeDocument } from "./documents";
import { ALL_ENVIRONMENTS } from "./environment";
import { type Environments, type ProviderSchema, environmentsRequest, schemasRequest } from "./protocol";
import type { Server } from "./server";

/** More names than this would crowd the status bar; the tooltip has them all. */
const NAMES_SHOWN = 3;

/** The status bar item that tells where the schemas of the active file's module came from, and whose values are shown. */
export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("schemas", vscode.StatusBarAlignment.Right);
  private providers: ProviderSchema[] = [];
  private unchecked: string[] = [];
  private environments: Environments | undefined;
  private latestRefresh = 0;

  constructor(private readonly server: Server) {
    this.item.name = "tfshape";
  }

  async refresh(): Promise<void> {
    const refresh = ++this.latestRefresh;
    const document = activeDocument();
    const [schemas, environments] = await Promise.all([
      document && this.server.ask(schemasRequest, document.uri),
      document && this.server.ask(environmentsRequest, document.uri),
    ]);
    if (refresh !== this.latestRefresh) {
      return;
    }
    this.providers = schemas?.providers ?? [];
    this.unchecked = schemas?.unchecked ?? [];
    this.environments = environments;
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

  private render(): void {
    if (this.server.failed) {
      this.item.text = "$(error) tfshape";
      this.item.tooltip = "The server is not running. Click to start it again.";
      this.item.command = "tfshape.restart";
    } else {
      this.item.text = summary(this.providers, this.unchecked);
      this.item.tooltip = [...this.unchecked, details(this.providers)].join("\n\n");
      this.item.command = "tfshape.showSchemas";
      if (this.environments?.names.length) {
        this.item.text += ` · ${environment(this.environments)}`;
        this.item.tooltip += `\n\n${aboutEnvironment(this.environments)} Click to choose an environment.`;
        this.item.command = "tfshape.chooseEnvironment";
      }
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

function environment({ names, chosen }: Environments): string {
  const only = names.length === 1 ? names[0] : undefined;
  const shown = chosen !== null && names.includes(chosen) ? chosen : only;
  // `$(` would start an icon.
  return shown?.replaceAll("$(", "\\$(") ?? ALL_ENVIRONMENTS.toLowerCase();
}

function aboutEnvironment({ names, chosen }: Environments): string {
  if (chosen === null) {
    return `Values are shown for ${names.join(", ")}.`;
  }
  return names.includes(chosen) ? `Values are shown for ${chosen}.` : `This module has no environment ${chosen}.`;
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
