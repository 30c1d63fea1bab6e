// OpenCode says nothing of a plugin that does not parse. This one imports the others again as the session ends, when
// those that did load come from the module cache, and names those that fail.
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

/** @type {(directory: string) => string[]} */
const scriptsIn = (directory) =>
  existsSync(directory) ? readdirSync(directory).filter((name) => /\.[jt]s$/.test(name)).map((name) => join(directory, name)) : [];

/** @param {{ directory: string }} context */
export const LoadCheck = async ({ directory }) => ({
  dispose: async () => {
    const roots = [join(directory, ".opencode"), join(homedir(), ".config/opencode")];
    for (const script of roots.flatMap((root) => ["plugin", "plugins"].flatMap((name) => scriptsIn(join(root, name))))) {
      await import(pathToFileURL(script).href).catch((/** @type {unknown} */ error) => {
        console.error(`failed to import plugin ${script}: ${String(error).split("\n")[0]}`);
      });
    }
  },
});
