// The packaged extension and the built program, in VS Code. Screenshots go to out/.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { Workbench } from "./workbench";

const repository = resolve("../..");
const code = new Workbench();

const weights = "import numpy as np\n\nW = np.ones((764, 100))\n";
const product = "X = np.ones((200, 764))\nY = W @ X.T\n";

/** Stands in for the Python extension. Its command selects the next of the interpreters. */
function pythonExtension(interpreters: string[]): string {
  return `const vscode = require("vscode");
exports.activate = () => {
  const paths = ${JSON.stringify(interpreters)};
  const changes = new vscode.EventEmitter();
  vscode.commands.registerCommand("python.next", () => changes.fire(paths.shift()));
  return { environments: {
    onDidChangeActiveEnvironmentPath: changes.event,
    getActiveEnvironmentPath: () => ({ path: paths[0] }),
    resolveEnvironment: async ({ path }) => ({ executable: { uri: vscode.Uri.file(path) } }),
  } };
};`;
}

/** Makes an environment whose `timm` gives so many features, and gives its interpreter. */
function makeEnvironment(name: string, features: number): string {
  code.write(`${name}/pyvenv.cfg`, "home = /nowhere\n");
  code.write(
    `${name}/lib/python3.12/site-packages/timm/__init__.py`,
    `import torch\ndef features():\n    return torch.ones(${features})\n`,
  );
  return code.write(`${name}/bin/python`, "");
}

function install(environment: string): void {
  mkdirSync(join(code.root, environment, "bin"), { recursive: true });
  symlinkSync(join(repository, "build/tsensor"), join(code.root, environment, "bin/tsensor"));
}

const error = () => code.find(".squiggly-error");
const shape = (text: string) =>
  code.find(".view-line", new RegExp(text.replace(/[()]/g, "\\$&").replaceAll(" ", "\\s")));

async function mendProduct(screenshot: string): Promise<void> {
  await error().waitFor();
  await shape("X: (200, 764)").waitFor();
  await shape("W @ X.T").click();
  await code.page.keyboard.press("F8");
  await code.find(".marker-widget", "Cause: @ on tensor operand W").waitFor();
  await code.screenshot(`${screenshot}-error`);
  await code.page.keyboard.press("Escape");
  await code.page.keyboard.press("Control+.");
  await code.find(".action-widget .monaco-list-row", "W.T @ X.T").waitFor();
  await code.screenshot(`${screenshot}-fix`);
  await code.page.keyboard.press("Enter");
  await shape("Y: (100, 200) = W.T @ X.T").waitFor();
  await error().waitFor({ state: "hidden" });
}

before(async () => {
  code.write("project/train.py", weights + product);
  code.write(
    "project/uses.py",
    "import timm, torch\nfrom sizes import WIDTH\nx = timm.features()\nx + torch.ones(WIDTH)\n",
  );
  code.write("project/sizes.py", "WIDTH = 8\n");
  code.write("project/sketch.tx", "for step in range(2):\n    x = ones((2, 3))\n");
  const cell = (source: string) => ({
    cell_type: "code",
    source: source.trim(),
    metadata: {},
    outputs: [],
  });
  const cells = [
    { cell_type: "markdown", source: "Weights", metadata: {} },
    cell(weights),
    cell(product),
  ];
  const metadata = { language_info: { name: "python" } };
  code.write(
    "project/study.ipynb",
    JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 2 }),
  );

  const interpreters = [makeEnvironment("first", 8), makeEnvironment("second", 9)];
  code.write("extensions/python/main.js", pythonExtension(interpreters));
  code.write(
    "extensions/python/package.json",
    JSON.stringify({
      publisher: "ms-python",
      name: "python",
      version: "1.0.0",
      engines: { vscode: "^1.82.0" },
      main: "main.js",
      activationEvents: ["onLanguage:python"],
      capabilities: { untrustedWorkspaces: { supported: true } },
      contributes: { commands: [{ command: "python.next", title: "Select Next Environment" }] },
    }),
  );
  install("second");
  const vsix = readdirSync(join(repository, "dist")).find((name) => name.endsWith(".vsix"));
  assert.ok(vsix, "Run ./dev extension first.");
  await code.start(join(repository, "dist", vsix));
});
afterEach(() => code.screenshot("last"));
after(() => code.stop());

test("it asks for trust, then says where to install the program, then finds it", async () => {
  await code.open("train.py");
  await code.find(".notification-toast", "Trust this workspace").waitFor();
  await code.command("Clear All Notifications");
  await code.find(".statusbar-item", "Restricted Mode").click();
  await code.find(".workspace-trust-editor .monaco-button", /^Trust/).click();
  await code.find(".notification-toast", "first/bin/python nor on PATH").waitFor();
  await code.screenshot("missing");
  install("first");
  await code.find(".notification-toast .monaco-button", "Try Again").click();
  await code.find(".workspace-trust-title").click();
  await code.page.keyboard.press("Escape");
  await code.find(".workspace-trust-editor").waitFor({ state: "hidden" });
  await error().waitFor();
});

test("a script has an error, an inlay shape and a quick fix", async () => {
  await code.open("train.py");
  await mendProduct("script");
});

test("a notebook has an error, an inlay shape and a quick fix", async () => {
  await code.open("study.ipynb");
  await mendProduct("notebook");
});

test("a new cell is checked, until it is given another language", async () => {
  await code.command("Insert Code Cell Below");
  await code.find(".statusbar-item", "Cell 4 of 4").waitFor();
  await code.find(".code-cell-row.focused .view-lines").click();
  await code.page.keyboard.insertText("Z = Y @ Y");
  await error().waitFor();
  await code.find(".code-cell-row.focused .cell-status-item", "Python").click();
  await code.pick("SQL");
  await error().waitFor({ state: "hidden" });
});

test("errors follow the selected environment, and an import on the disk", async () => {
  await code.open("uses.py");
  await shape("x: (8,)").waitFor();
  await code.command("Select Next Environment");
  await shape("x: (9,)").waitFor();
  await error().waitFor();
  code.write("project/sizes.py", "WIDTH = 9\n");
  await error().waitFor({ state: "hidden" });
  makeEnvironment("second", 10);
  code.write("second/lib/python3.12/site-packages/timm-2.dist-info/METADATA", "");
  await shape("x: (10,)").waitFor();
});

test("a .tx file is highlighted and checked", async () => {
  await code.open("sketch.tx");
  await shape("x: (2, 3)").waitFor();
  await code.find(".view-line span span:not(.mtk1)", /^for$/).waitFor();
});
