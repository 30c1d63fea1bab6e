// Stands in for a user's plugin, and gives OpenCode the same exports.
import { beginCall, endOfThrow, failedToLoad, importOriginal, loaded, toJson } from "../families/recording.mjs";

/**
 * What a hook did to the `output` that it was handed, as JSON: the only reply that it has.
 * @param {any} output
 * @param {[string, unknown, string][]} before
 * @param {unknown} returned
 */
function reply(output, before, returned) {
  /** @type {Record<string, any>} */
  const done = returned === undefined ? {} : { returned };
  for (const [key, value, json] of before) {
    if (toJson(output[key]) === json) continue;
    const isNewObject = typeof value === "object" && output[key] !== value;
    (done[isNewObject ? "replaced" : "changed"] ??= {})[key] = output[key];
  }
  return Object.keys(done).length > 0 ? toJson(done) : "";
}

/**
 * Calls a hook, and tells of a key that it asked the wrong argument for, and never the right one.
 * @param {(input: any, output: any) => unknown} hook
 * @param {any} input
 * @param {any} output
 */
async function callWatching(hook, input, output) {
  if (input?.constructor !== Object || output?.constructor !== Object) return { returned: await hook(input, output) };
  const found = new Set();
  /** @type {{ key: string, argument: number }[]} */
  const missed = [];
  /** @param {any} own @param {any} other @param {number} argument */
  const watched = (own, other, argument) =>
    new Proxy(own, {
      get(_, key) {
        if (key in own) found.add(key);
        else if (typeof key === "string" && key in other) missed.push({ key, argument });
        return own[key];
      },
    });
  const returned = await hook(watched(input, output, 1), watched(output, input, 2));
  return { returned, misread: missed.find(({ key }) => !found.has(key)) };
}

/**
 * @param {Record<string, any>} hooks
 * @param {string} name
 */
function observed(hooks, name) {
  const hook = hooks[name];
  const heard = new Set();
  return async (/** @type {any} */ input, /** @type {any} */ output) => {
    const started = performance.now();
    const begin = () => beginCall(name, input?.event ? input : { input, output }, started);
    // The bus carries hundreds of events. Of each type the first is kept, and any that makes the hook throw.
    const type = input?.event?.type;
    let finish = heard.has(type) ? undefined : begin();
    if (type) heard.add(type);
    /** @type {[string, unknown, string][]} */
    const before = Object.entries(output ?? {}).map(([key, value]) => [key, value, toJson(value)]);
    try {
      const { returned, misread } = await callWatching(hook.bind(hooks), input, output);
      finish?.({ stdout: reply(output, before, returned), misread_key: misread });
      return returned;
    } catch (/** @type {any} */ error) {
      (finish ??= begin())(endOfThrow(error));
      throw error;
    }
  };
}

/** @param {(...parameters: unknown[]) => unknown} plugin */
const observedPlugin = (plugin) => async (/** @type {unknown[]} */ ...parameters) => {
  /** @type {any} */
  const hooks = await Promise.resolve().then(() => plugin(...parameters)).catch(failedToLoad);
  const names = Object.keys(hooks ?? {}).filter((name) => typeof hooks[name] === "function");
  loaded(names);
  for (const name of names) hooks[name] = observed(hooks, name);
  return hooks;
};

async function exportsWithShims() {
  const module = await importOriginal();
  // The runtime starts a plugin once, however many names it is exported under.
  const shims = new Map();
  /** @param {any} value */
  const shim = (value) => {
    if (typeof value === "function") return observedPlugin(value);
    return typeof value?.server === "function" ? { ...value, server: observedPlugin(value.server) } : value;
  };
  for (const value of Object.values(module)) shims.set(value, shim(value));
  return Object.fromEntries(Object.entries(module).map(([name, value]) => [name, shims.get(value)]));
}

/**
 * A module cannot choose the names of its exports as it runs, but `await import()` yields what its `then` resolves to.
 * @param {(exports: object) => void} resolve
 * @param {(error: unknown) => void} reject
 */
// oxlint-disable-next-line no-thenable
export function then(resolve, reject) {
  exportsWithShims().then(resolve, reject);
}
