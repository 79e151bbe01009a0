import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as vscode from "vscode";
import {
  CloseAction,
  DidChangeConfigurationNotification,
  type ErrorHandler,
  type InitializeParams,
  LanguageClient,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";
import { documentSelector } from "./documents";
import { schemasChanged } from "./protocol";
import { SECTION, serverBinary, serverSettings } from "./settings";

const PROBE_TIMEOUT_MS = 30_000;

class Client extends LanguageClient {
  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { tfshapeSchemas: true };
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
  private readonly changed = new vscode.EventEmitter<void>();

  /** Fires when the server starts or stops, and when a provider gets another schema. */
  readonly onDidChange = this.changed.event;
  /** Whether the last start ended in a failure that only the user can mend. */
  failed = false;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  get running(): LanguageClient | undefined {
    return this.client?.isRunning() ? this.client : undefined;
  }

  /** Calls run one after another, so that two servers never run at once. */
  restart(): Promise<void> {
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
    this.failed = false;
    const binary = serverBinary(this.context);
    // Not the workspace, where a relative path, or any bare name on Windows, would find a program of the project's.
    const cwd = this.context.extensionPath;
    try {
      const { stdout } = await promisify(execFile)(binary, ["--version"], { cwd, timeout: PROBE_TIMEOUT_MS });
      this.log.info(`Starting ${stdout.trim()} from ${binary}`);
      this.client = this.createClient(binary, cwd);
      await this.client.start();
    } catch (error) {
      this.failedToStart(binary, error);
    }
  }

  private createClient(command: string, cwd: string): Client {
    const errorHandler: ErrorHandler = {
      error: (...args) => standard.error(...args),
      closed: async () => {
        if (client.state === State.Starting) {
          this.failedToStart(command, "The server ended before it answered.");
          return { action: CloseAction.DoNotRestart };
        }
        const result = await standard.closed();
        if (result.action === CloseAction.DoNotRestart) {
          void this.fail(
            "The tfshape server keeps crashing, so it was stopped. " +
              'Look in the log for the cause, then run "tfshape: Restart the Server".',
          );
        }
        return result;
      },
    };
    const client = new Client(
      SECTION,
      { command, args: ["serve"], options: { cwd } },
      {
        documentSelector,
        errorHandler,
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationOptions: serverSettings,
        initializationFailedHandler: (error) => {
          this.failedToStart(command, error);
          return false;
        },
        middleware: {
          workspace: {
            configuration: ({ items }) => items.map(({ section }) => (section === SECTION ? serverSettings() : null)),
          },
        },
      },
    );
    const standard = client.createDefaultErrorHandler();
    const announce = (): void => {
      this.changed.fire();
    };
    client.onDidChangeState(announce);
    client.onNotification(schemasChanged, announce);
    return client;
  }

  private failedToStart(binary: string, cause: unknown): void {
    this.log.error(String(cause));
    void this.fail(
      `tfshape could not start its server, ${binary}. Set tfshape.serverPath to a working tfshape binary, ` +
        "or clear that setting and install the extension that was built for this platform.",
    );
  }

  private async fail(message: string): Promise<void> {
    if (this.failed) {
      return;
    }
    this.failed = true;
    this.changed.fire();
    const choice = await vscode.window.showErrorMessage(message, "Show Log", "Open Settings");
    if (choice === "Show Log") {
      this.log.show();
    } else if (choice === "Open Settings") {
      await vscode.commands.executeCommand("workbench.action.openSettings", `${SECTION}.serverPath`);
    }
  }
}
