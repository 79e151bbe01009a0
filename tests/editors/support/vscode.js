import { execFileSync, spawn } from "node:child_process";
import path from "node:path";
import { chromium } from "playwright-core";
import { LAB, read, stopOnExit } from "./user.js";
import { TIMEOUT_MS, untilEqual, untilMatch } from "./wait.js";

// conda-forge's own wrapper splits arguments at spaces, and keeps extensions outside the home folder.
const CODE_SERVER = path.join(LAB, "code-server/share/code-server/out/node/entry.js");
const FULLY_STARTED = "code/didCreateWorkbenchContributions/4";

/** No network, and nothing that opens by itself and takes the keyboard. */
const QUIET = {
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "json.schemaDownload.enable": false,
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.colorTheme": "Default Dark Modern",
  "security.workspace.trust.startupPrompt": "never",
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "terminal.integrated.gpuAcceleration": "off",
};

/** Gives the user a `code` command, which is code-server. */
export function installCode(user) {
  user.env.EXTENSIONS_GALLERY = "{}";
  // VS Code takes its environment from a login shell, and /etc/profile may reset PATH.
  user.write(".profile", `export PATH="${user.env.PATH}"\n`);
  user.write("bin/code", `#!/bin/sh\nexec "${process.execPath}" "${CODE_SERVER}" "$@"\n`, { mode: 0o755 });
}

/** code-server is a remote window, where machine-scoped settings have a file of their own. */
export function writeSettings(user, settings, scope = "User") {
  user.write(`.local/share/code-server/${scope}/settings.json`, JSON.stringify({ ...QUIET, ...settings }));
}

/** VS Code as code-server serves it, in headless Chromium. */
export class VsCode {
  static async open(user, file, { restricted = false } = {}) {
    const args = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
    const server = spawn("code", restricted ? args : [...args, "--disable-workspace-trust"], {
      env: user.env,
      stdio: ["ignore", "pipe", "ignore"],
    });
    stopOnExit(user, server);
    let output = "";
    server.stdout.on("data", (chunk) => (output += chunk));
    const listening = /HTTP server listening on (\S+)\s/;
    await untilMatch(() => output, listening);

    const browser = await chromium.launch({
      executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
      args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
      timeout: TIMEOUT_MS,
    });
    user.onExit(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 1100, height: 680 } });
    page.setDefaultTimeout(TIMEOUT_MS);
    user.onFailure(async () => `The window shows:\n${await page.locator("body").innerText()}`);
    const address = new URL(listening.exec(output)[1]);
    address.searchParams.set("folder", path.dirname(file));
    address.searchParams.set("payload", JSON.stringify([["openFile", `vscode-remote://${address.host}${encodeURI(file)}`]]));
    await page.goto(address.href);

    const editor = new VsCode(page);
    // Seconds after it shows, VS Code starts the last of its own parts, and so drops any search for code actions.
    await page.waitForFunction((mark) => performance.getEntriesByName(mark).length > 0, FULLY_STARTED);
    await editor.status.waitFor();
    await editor.untilFocused(path.basename(file));
    return editor;
  }

  constructor(page) {
    this.page = page;
    this.keyboard = page.keyboard;
    this.status = page.locator('.statusbar-item[id="tfshape.tfshape.schemas"]');
  }

  untilFocused(name) {
    return this.shows(`.monaco-editor.focused[data-uri$="${name}"]`);
  }

  async openFile(name) {
    await this.page.locator(".explorer-folders-view").getByRole("treeitem", { name }).dblclick();
    // A pointer that rests on the row brings up a tooltip, which covers the next one.
    await this.page.mouse.move(0, 0);
    await this.untilFocused(name);
  }

  /** Runs a command from the Command Palette. */
  async command(title) {
    const row = this.page.locator(".quick-input-list .monaco-list-row.focused", { hasText: title });
    await this.#quickInput(`>${title}`, row);
  }

  /** Chooses from the list that a command shows. */
  async pick(label) {
    await this.page.locator(".quick-input-widget input[placeholder^=Select]:focus").fill(label);
    await this.find(".quick-input-list .monaco-list-row .label-name", new RegExp(`^${label}$`)).click();
  }

  async goTo(line, column) {
    await this.#quickInput(`:${line}:${column}`, this.page.locator(".quick-input-list", { hasText: `line ${line}` }));
    await this.shows(".statusbar", `Ln ${line}, Col ${column}`);
  }

  async #quickInput(text, offer) {
    await this.keyboard.press("F1");
    await this.page.locator(".quick-input-widget input[type=text]:focus").fill(text);
    await offer.filter({ visible: true }).waitFor();
    await this.keyboard.press("Enter");
  }

  async save(file, expected) {
    await this.keyboard.press("Control+s");
    await untilEqual(() => read(file), expected);
  }

  /** Takes the suggestion that is on offer, once that is `label`. */
  async accept(label) {
    await this.shows(".suggest-widget .focused .label-name", new RegExp(`^${label}$`));
    await this.keyboard.press("Enter");
  }

  find(selector, text) {
    return this.page.locator(selector, { hasText: text }).filter({ visible: true });
  }

  shows(selector, text) {
    return this.find(selector, text).first().waitFor();
  }

  untilText(text) {
    return this.shows(".editor-instance .view-lines", text);
  }

  untilErrors(count) {
    return this.shows('[id="status.problems"]', new RegExp(`^\\s*${count}\\s+0\\s*$`));
  }

  /** What the status item's tooltip says. */
  untilStatus(pattern) {
    return untilMatch(() => this.status.getAttribute("aria-label"), pattern);
  }

  untilNotified(text) {
    return this.shows(".notification-list-item", text);
  }
}
