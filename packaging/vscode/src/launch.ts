// Decides which program serves the editor, and how it is started. It knows nothing of VS Code.
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

export interface Surroundings {
  /** The settings `tsensor.path` and `tsensor.arguments`. */
  path: string;
  arguments: string[];
  /** The workspace folder in use. */
  folder: string | undefined;
  /** The interpreter that is selected for it. */
  python: string | undefined;
  isTrusted: boolean;
  /** The value of `PATH`. */
  searchPath: string;
  home: string;
}

export interface Launch {
  command: string;
  args: string[];
  cwd: string;
}

export interface Problem {
  problem: string;
}

const programName = process.platform === "win32" ? "tsensor.exe" : "tsensor";

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function holds(folder: string, path: string): boolean {
  const inside = relative(folder, path);
  return !isAbsolute(inside) && inside.split(sep)[0] !== "..";
}

function searchedFolders({ searchPath, home }: Surroundings): string[] {
  // uv and pipx install to the last, which a desktop's PATH often lacks.
  return [...searchPath.split(delimiter), join(home, ".local", "bin")].filter(isAbsolute);
}

/** The places where the program may be, best first. */
function candidates(around: Surroundings, cwd: string): string[] {
  const { python, home } = around;
  if (around.path === "") {
    // On Windows, conda keeps its interpreter above its programs.
    const own = python === undefined ? [] : [dirname(python), join(dirname(python), "Scripts")];
    return [...own, ...searchedFolders(around)].map((folder) => join(folder, programName));
  }
  const path = around.path
    .replace(/^~(?=[/\\])/, () => home)
    .replace(/^\$\{workspaceFolder\}/, () => cwd);
  const bases = /[/\\]/.test(path) ? [cwd] : [...searchedFolders(around), cwd];
  return bases.map((base) => resolve(base, path));
}

function whyMissing({ path, python, isTrusted }: Surroundings): string {
  const setting = "or give its place in the setting tsensor.path";
  if (!isTrusted) {
    return `tsensor was not found outside this workspace. Trust this workspace to use its own, ${setting}.`;
  }
  if (path !== "") {
    return `The setting tsensor.path is "${path}", which is not a program. Correct it, or clear it.`;
  }
  return python === undefined
    ? `tsensor is not on PATH. Install its wheel with uv or pip, ${setting}.`
    : `tsensor is neither beside ${python} nor on PATH. Install its wheel there with pip, ${setting}.`;
}

export function planLaunch(given: Surroundings): Launch | Problem {
  // A workspace can bring an environment of its own, with any program in it.
  const around = given.isTrusted ? given : { ...given, python: undefined };
  const cwd = around.folder ?? around.home;
  const isAllowed = (path: string) => around.isTrusted || !around.folder || !holds(cwd, path);
  const command = candidates(around, cwd).filter(isAllowed).find(isProgram);
  if (command === undefined) return { problem: whyMissing(around) };
  const environment = around.python === undefined ? [] : ["--python", around.python];
  return { command, args: ["lsp", ...environment, ...around.arguments], cwd };
}
