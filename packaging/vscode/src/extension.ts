// Keeps one language server running, and replaces it when it would now be started differently.
import { homedir } from "node:os";
import { isDeepStrictEqual } from "node:util";
import {
  CodeAction,
  commands,
  type ExtensionContext,
  extensions,
  languages,
  type Uri,
  window,
  workspace,
} from "vscode";
import { LanguageClient, type Middleware } from "vscode-languageclient/node";
import { type Launch, type Problem, planLaunch } from "./launch";
import { PythonSelection } from "./python";

const documentSelector = ["file", "untitled", "vscode-notebook-cell"].flatMap((scheme) =>
  ["python", "tsensor"].map((language) => ({ scheme, language })),
);

/** The server reads a data file from the disk, so its edit could miss in an unsaved one. */
const middleware: Middleware = {
  async provideCodeActions(document, range, context, token, next) {
    const actions = await next(document, range, context, token);
    const unsaved = workspace.textDocuments.filter(
      (each) => each.isDirty && languages.match(documentSelector, each) === 0,
    );
    for (const action of actions ?? []) {
      if (!(action instanceof CodeAction)) continue;
      const target = unsaved.find(({ uri }) => action.edit?.has(uri));
      if (target)
        action.disabled = { reason: `Save ${workspace.asRelativePath(target.uri)} first.` };
    }
    return actions;
  },
};

class Supervisor {
  readonly log = window.createOutputChannel("tsensor", { log: true });
  readonly python = new PythonSelection(this.log, () => this.update());
  private client: LanguageClient | undefined;
  private plan: Launch | Problem | undefined;
  private folder: Uri | undefined;
  private queue = Promise.resolve();

  update(): Promise<void> {
    return this.enqueue(async () => {
      const plan = await this.makePlan();
      if (isDeepStrictEqual(plan, this.plan)) return;
      await this.stopClient();
      this.plan = plan;
      if (plan === undefined) return;
      if ("problem" in plan) void this.complain(plan.problem);
      else await this.startClient(plan);
    });
  }

  stop(): Promise<void> {
    return this.enqueue(() => this.stopClient());
  }

  restart(): Promise<void> {
    void this.stop();
    return this.update();
  }

  /** Starting and stopping take time, and must not overlap. */
  private enqueue(step: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(step).catch((error) => this.log.error(String(error)));
    return this.queue;
  }

  /** Each folder of a workspace has its own environment, so the server follows the active file. */
  private currentFolder(): Uri | undefined {
    const active = window.activeNotebookEditor?.notebook ?? window.activeTextEditor?.document;
    const owner = [active?.uri, this.folder].map((uri) => uri && workspace.getWorkspaceFolder(uri));
    this.folder = (owner.find(Boolean) ?? workspace.workspaceFolders?.[0])?.uri;
    return this.folder;
  }

  private async makePlan(): Promise<Launch | Problem | undefined> {
    const folder = this.currentFolder();
    const settings = workspace.getConfiguration("tsensor", folder);
    if (!settings.get("enable", true)) return undefined;
    return planLaunch({
      path: settings.get("path", ""),
      arguments: settings.get("arguments", []),
      folder: folder?.fsPath,
      python: await this.python.interpreterFor(folder),
      isTrusted: workspace.isTrusted,
      searchPath: process.env.PATH ?? "",
      home: homedir(),
    });
  }

  private async startClient({ command, args, cwd }: Launch): Promise<void> {
    this.log.info(`Starting ${[command, ...args].join(" ")} in ${cwd}`);
    this.client = new LanguageClient(
      "tsensor",
      { command, args, options: { cwd } },
      { documentSelector, middleware, outputChannel: this.log },
    );
    await this.client.start();
  }

  private async stopClient(): Promise<void> {
    const client = this.client;
    this.client = this.plan = undefined;
    await client?.dispose().catch((error) => this.log.warn(`The server did not stop: ${error}`));
  }

  private async complain(problem: string): Promise<void> {
    this.log.error(problem);
    const choice = await window.showErrorMessage(problem, "Try Again", "Open Settings");
    if (choice === "Try Again") await this.restart();
    if (choice === "Open Settings") {
      await commands.executeCommand("workbench.action.openSettings", "tsensor.path");
    }
  }
}

let supervisor: Supervisor | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const own = new Supervisor();
  supervisor = own;
  const update = () => own.update();
  context.subscriptions.push(
    own.log,
    own.python,
    commands.registerCommand("tsensor.restart", () => own.restart()),
    commands.registerCommand("tsensor.showLog", () => own.log.show()),
    workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration("tsensor") && update(),
    ),
    workspace.onDidChangeWorkspaceFolders(update),
    workspace.onDidGrantWorkspaceTrust(update),
    extensions.onDidChange(update),
    // The client library does not tell the server when a cell changes its language.
    workspace.onDidCloseTextDocument(
      ({ uri, isClosed }) => uri.scheme === "vscode-notebook-cell" && !isClosed && own.restart(),
    ),
    // These also notice a program that has been installed since.
    window.onDidChangeActiveTextEditor(update),
    window.onDidChangeActiveNotebookEditor(update),
  );
  await update();
}

export async function deactivate(): Promise<void> {
  await supervisor?.stop();
}
