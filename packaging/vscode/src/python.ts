// The selected environment, as the Python extension reports it. That extension is optional.
import { PVSC_EXTENSION_ID, PythonExtension } from "@vscode/python-extension";
import { type Disposable, extensions, type LogOutputChannel, type Uri } from "vscode";

export class PythonSelection implements Disposable {
  private listener: Disposable | undefined;

  constructor(
    private readonly log: LogOutputChannel,
    private readonly onChange: () => void,
  ) {}

  async interpreterFor(folder: Uri | undefined): Promise<string | undefined> {
    if (extensions.getExtension(PVSC_EXTENSION_ID) === undefined) return undefined;
    try {
      const { environments } = await PythonExtension.api();
      this.listener ??= environments.onDidChangeActiveEnvironmentPath(this.onChange);
      const selected = environments.getActiveEnvironmentPath(folder);
      return (await environments.resolveEnvironment(selected))?.executable.uri?.fsPath;
    } catch (error) {
      this.log.warn(`The Python extension named no environment: ${error}`);
      return undefined;
    }
  }

  dispose(): void {
    this.listener?.dispose();
  }
}
