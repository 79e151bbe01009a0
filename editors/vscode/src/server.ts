import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import {
  CloseAction,
  DidChangeConfigurationNotification,
  ErrorAction,
  type InitializeParams,
  LanguageClient,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";
import { documentSelector } from "./documents";
import { type FileRequest, schemasChanged, valuesChanged } from "./protocol";
import { SECTION, serverBinary, serverSettings } from "./settings";

const PROBE_TIMEOUT_MS = 30_000;
/** After this many crashes within that time, the server stays stopped. */
const MOST_CRASHES = 5;
const CRASH_WINDOW_MS = 180_000;

class Client extends LanguageClient {
  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { tfshapeSchemas: true, tfshapeValues: true };
  }

  /** Logs only: the library's own notifications, several for one failure, would bury the one that says what to do. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** Starts and stops the language server, and tells the user what to do when it fails. */
export class Server {
  private client: Client | undefined;
  private lifecycle: Promise<void> = Promise.resolve();
  private crashes: number[] = [];
  /** Set while a failure stands that only the user can mend. */
  private closeFailureNotice: (() => void) | undefined;
  private readonly changed = new vscode.EventEmitter<void>();

  /** Fires when the server starts or stops, when a provider gets another schema, and in a pause after any change. */
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  get running(): LanguageClient | undefined {
    return this.client?.isRunning() ? this.client : undefined;
  }

  /** Waits for a start that is under way. */
  async started(): Promise<LanguageClient | undefined> {
    await this.lifecycle;
    await this.client?.start().catch(() => undefined);
    return this.running;
  }

  /** Asks about a file. Nothing if the server is not running, or fails to answer. */
  async ask<T>(request: FileRequest<T>, file: vscode.Uri): Promise<T | undefined> {
    const client = this.running;
    try {
      return await client?.sendRequest(request, { textDocument: { uri: client.code2ProtocolConverter.asUri(file) } });
    } catch (error) {
      client?.warn(`The server did not answer ${request.method}.`, error, false);
      return undefined;
    }
  }

  get failed(): boolean {
    return this.closeFailureNotice !== undefined;
  }

  restart(): Promise<void> {
    this.crashes = [];
    return this.replaceClient();
  }

  /** Calls run one after another, so that two servers never run at once. */
  private replaceClient(): Promise<void> {
    this.lifecycle = this.lifecycle.then(async () => {
      await this.stop();
      await this.start();
    });
    return this.lifecycle;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    try {
      await client?.dispose();
    } catch (error) {
      this.log.warn(`The server did not stop cleanly: ${String(error)}`);
    }
  }

  async sendSettings(): Promise<void> {
    await this.running?.sendNotification(DidChangeConfigurationNotification.type, {
      settings: { [SECTION]: serverSettings() },
    });
  }

  private async start(): Promise<void> {
    this.closeFailureNotice?.();
    this.closeFailureNotice = undefined;
    const binary = serverBinary(this.context);
    // Not the workspace, where a relative path, or any bare name on Windows, would find a program of the project's.
    const cwd = this.context.extensionPath;
    try {
      const { stdout } = await promisify(execFile)(binary, ["--version"], { cwd, timeout: PROBE_TIMEOUT_MS });
      this.log.info(`Starting ${stdout.trim()} from ${binary}`);
    } catch (error) {
      this.failedToStart(binary, error);
      return;
    }
    const client = this.createClient(binary, cwd);
    this.client = client;
    // Not awaited: a server that never answers must not hold up the next restart.
    client.start().catch((error: unknown) => {
      this.ended(client, binary, error);
    });
  }

  /** A client serves one process. The library's own restarts can end in a client that is stopped without a word. */
  private createClient(command: string, cwd: string): Client {
    const client: Client = new Client(
      SECTION,
      { command, args: ["serve"], options: { cwd } },
      {
        documentSelector,
        errorHandler: {
          // Writes fail when the server has crashed, and `closed` follows.
          error: () => ({ action: ErrorAction.Continue }),
          closed: () => {
            this.ended(client, command, "The server ended before it answered.");
            return { action: CloseAction.DoNotRestart };
          },
        },
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationOptions: serverSettings,
        initializationFailedHandler: () => false,
        middleware: {
          workspace: {
            configuration: ({ items }) => items.map(({ section }) => (section === SECTION ? serverSettings() : null)),
          },
        },
      },
    );
    const announce = (): void => {
      this.changed.fire();
    };
    client.onDidChangeState(announce);
    client.onNotification(schemasChanged, announce);
    client.onNotification(valuesChanged, announce);
    return client;
  }

  private ended(client: Client, binary: string, cause: unknown): void {
    if (client !== this.client) {
      return;
    }
    this.client = undefined;
    if (!client.initializeResult) {
      this.failedToStart(binary, cause);
      return;
    }
    const now = Date.now();
    this.crashes = [...this.crashes.filter((time) => now - time < CRASH_WINDOW_MS), now];
    if (this.crashes.length < MOST_CRASHES) {
      void this.replaceClient();
    } else {
      this.fail(
        "The tfshape server keeps crashing, so it was stopped. " +
          "Look in [the log](command:tfshape.showLog) for the cause, then [restart it](command:tfshape.restart).",
      );
    }
  }

  private failedToStart(binary: string, cause: unknown): void {
    this.log.error(`Could not start ${binary}: ${String(cause)}`);
    const setting = `${SECTION}.serverPath`;
    const open = `command:workbench.action.openSettings?${encodeURIComponent(JSON.stringify([setting]))}`;
    this.fail(
      `tfshape could not start its server; [the log](command:tfshape.showLog) says why. Set [${setting}](${open}) ` +
        "to a working tfshape binary, or clear that setting and install the extension that was built for this platform.",
    );
  }

  /** A notice of progress is the only kind that an extension can take down again. */
  private fail(title: string): void {
    const mended = new Promise<void>((resolve) => (this.closeFailureNotice = resolve));
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    void vscode.window.withProgress(options, (progress, dismissal) => {
      // A full bar stands still.
      progress.report({ increment: 100 });
      return Promise.race([mended, new Promise((resolve) => dismissal.onCancellationRequested(resolve))]);
    });
    this.changed.fire();
  }
}
