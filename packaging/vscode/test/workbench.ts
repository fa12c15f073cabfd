// VS Code in a browser: code-server on the loopback interface, in folders of its own, and Chromium.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";

function findOnPath(name: string): string {
  const found = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
  if (found === undefined) throw new Error(`This test needs ${name} on PATH.`);
  return found;
}

const quietSettings = {
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "json.schemaDownload.enable": false,
  "workbench.enableExperiments": false,
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
};

export class Workbench {
  readonly root = mkdtempSync(join(tmpdir(), "tsensor-vscode-"));
  page!: Page;
  private server: ChildProcess | undefined;
  private browser: Browser | undefined;

  write(name: string, text: string): string {
    const path = join(this.root, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return path;
  }

  /** Opens the folder `project` with the packaged extension and those in `extensions`. */
  async start(vsix: string): Promise<void> {
    this.write("data/User/settings.json", JSON.stringify(quietSettings));
    const program = findOnPath("code-server");
    const folders = ["--user-data-dir", "data", "--extensions-dir", "extensions"];
    // Its own node comes first, no tsensor is on the path, and there is no marketplace.
    const env = { HOME: this.root, PATH: `${dirname(program)}:/bin`, EXTENSIONS_GALLERY: "{}" };
    const options = { cwd: this.root, env };
    execFileSync(program, [...folders, "--install-extension", vsix], options);
    const local = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy"];
    const quiet = ["--disable-telemetry", "--disable-update-check"];
    const server = spawn(program, [...folders, ...local, ...quiet], { ...options, detached: true });
    this.server = server;
    const address = await new Promise<string>((resolve, reject) => {
      server.stdout.on("data", (text) => {
        const match = /listening on (http:\S+)/.exec(String(text));
        if (match?.[1]) resolve(match[1]);
      });
      server.stderr.resume();
      server.on("exit", () => reject(new Error("code-server ended before it listened")));
    });
    this.browser = await chromium.launch({
      executablePath: findOnPath("chromium"),
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1100, height: 640 } });
    this.page.setDefaultTimeout(120_000);
    await this.page.goto(`${address}?folder=${join(this.root, "project")}`);
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid !== undefined && this.server.exitCode === null) {
      // The extension host and the language server are in its group.
      process.kill(-this.server.pid);
      await once(this.server, "exit");
    }
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  find(selector: string, text?: string | RegExp): Locator {
    return this.page.locator(selector, { hasText: text }).filter({ visible: true }).first();
  }

  async open(name: string): Promise<void> {
    await this.find(".explorer-item", name).dblclick();
    await this.find(".tab.active", name).waitFor();
  }

  async command(title: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.pick(title, ">");
  }

  async pick(item: string, prefix = ""): Promise<void> {
    await this.find(".quick-input-box input").fill(prefix + item);
    await this.find(".quick-input-list .monaco-list-row", item).click();
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: join("out", `${name}.png`) });
  }
}
