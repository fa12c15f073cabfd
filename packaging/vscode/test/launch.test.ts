import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { planLaunch, type Surroundings } from "../src/launch";

const root = mkdtempSync(join(tmpdir(), "tsensor-launch-"));
after(() => rmSync(root, { recursive: true }));

const at = (path: string) => join(root, path);

function install(path: string, mode = 0o755): string {
  mkdirSync(dirname(at(path)), { recursive: true });
  writeFileSync(at(path), "", { mode });
  return at(path);
}

const inEnvironment = install("project/.venv/bin/tsensor");
const onPath = install("usr/bin/tsensor");
const inHome = install("user/.local/bin/tsensor");
const python = at("project/.venv/bin/python");

function plan(changes: Partial<Surroundings>) {
  return planLaunch({
    path: "",
    arguments: [],
    folder: at("project"),
    python: undefined,
    isTrusted: true,
    searchPath: at("usr/bin"),
    home: at("nobody"),
    ...changes,
  });
}

function outcome(changes: Partial<Surroundings>): string {
  const planned = plan(changes);
  return "problem" in planned ? planned.problem : planned.command;
}

test("the selected environment's program comes first, and is told of the environment", () => {
  assert.deepEqual(plan({ python, arguments: ["--isolated"] }), {
    command: inEnvironment,
    args: ["lsp", "--python", python, "--isolated"],
    cwd: at("project"),
  });
});

test("a program on PATH is told of the environment too", () => {
  const other = at("other/bin/python");
  assert.deepEqual(plan({ python: other, folder: undefined }), {
    command: onPath,
    args: ["lsp", "--python", other],
    cwd: at("nobody"),
  });
});

test("what cannot be run is passed over, and the user's own tools come last", () => {
  install("text/tsensor", 0o644);
  install("folders/tsensor/file");
  const searchPath = `${at("text")}:${at("folders")}`;
  assert.equal(outcome({ searchPath, home: at("user") }), inHome);
  assert.equal(outcome({ home: at("user") }), onPath);
});

test("the setting may be absolute, relative, in the home folder or a name on PATH", () => {
  assert.equal(outcome({ path: onPath, python }), onPath);
  assert.equal(outcome({ path: ".venv/bin/tsensor" }), inEnvironment);
  assert.equal(outcome({ path: `\${workspaceFolder}/.venv/bin/tsensor` }), inEnvironment);
  assert.equal(outcome({ path: "~/.local/bin/tsensor", home: at("user") }), inHome);
  assert.equal(outcome({ path: "tsensor", python }), onPath);
});

test("nothing that an untrusted workspace holds is started", () => {
  const searchPath = `.venv/bin:${dirname(inEnvironment)}:${dirname(onPath)}`;
  assert.deepEqual(plan({ isTrusted: false, python, searchPath }), {
    command: onPath,
    args: ["lsp"],
    cwd: at("project"),
  });
  assert.match(outcome({ isTrusted: false, path: ".venv/bin/tsensor" }), /Trust this workspace/);
  const elsewhere = { isTrusted: false, path: "~/.local/bin/tsensor", home: at("user") };
  assert.equal(outcome(elsewhere), inHome);
});

test("a missing program's message says where it was sought, and what to do", () => {
  const other = at("other/bin/python");
  assert.match(outcome({ searchPath: "" }), /not on PATH\. Install/);
  assert.ok(outcome({ searchPath: "", python: other }).includes(`neither beside ${other} nor`));
  assert.match(outcome({ searchPath: "", python, isTrusted: false }), /Trust this workspace/);
  assert.match(outcome({ path: "absent/tsensor" }), /tsensor\.path is "absent\/tsensor"/);
});
