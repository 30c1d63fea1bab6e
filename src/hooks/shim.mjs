// Stands in for a user's plugin: it gives the runtime the same exports, and records each call of a hook as the tap would.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const { original, records, label } = { original: "", records: "", label: "" };

const MISTAKES = ["TypeError", "ReferenceError", "RangeError", "SyntaxError"];
/** @type {any} */
const shared = globalThis;
/** Errors of those kinds that code made itself, unlike the engine's own. @type {WeakSet<object>} */
const deliberate = (shared[Symbol.for("agent-hook-probe.deliberate")] ??= watchConstructors());
let serial = 0;

function watchConstructors() {
  const made = new WeakSet();
  /** @param {object} error */
  const note = (error) => {
    made.add(error);
    return error;
  };
  for (const name of MISTAKES) {
    shared[name] = new Proxy(shared[name], {
      construct: (target, parameters, subclass) => note(Reflect.construct(target, parameters, subclass)),
      // Bun compiles the `new` away.
      apply: (target, self, parameters) => note(Reflect.apply(target, self, parameters)),
    });
  }
  return made;
}

/** A throw is how a plugin blocks, so only one from the engine or the system is a crash. @param {any} error */
const isCrash = (error) => (MISTAKES.includes(error?.name) && !deliberate.has(error)) || error?.syscall !== undefined;

/** @param {unknown} value */
function toJson(value) {
  try {
    return JSON.stringify(value) ?? "null";
  } catch {
    return "null";
  }
}

/**
 * Stores a record, and returns its path.
 * @param {string} recordLabel
 * @param {unknown} payload
 * @param {object} [tapped]
 */
function store(recordLabel, payload, tapped) {
  const name = `${Date.now()}-${process.pid}-${++serial}.${recordLabel}`;
  const env = Object.fromEntries(Object.keys(process.env).map((variable) => [variable, ""]));
  writeFileSync(join(records, name), `${toJson({ cwd: process.cwd(), env, tapped })}\n${toJson(payload)}`);
  appendFileSync(join(records, "index"), `${name}\n`);
  return join(records, name);
}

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
 * @param {Record<string, any>} hooks
 * @param {string} name
 */
function observed(hooks, name) {
  const hook = hooks[name];
  const heard = new Set();
  return async (/** @type {any} */ input, /** @type {any} */ output) => {
    const started = performance.now();
    const begin = () =>
      store(`${label}-${name.replace(/[^A-Za-z0-9]/gu, "_")}`, input?.event ? input : { input, output }, {
        command: original,
        started_us: Math.round((performance.timeOrigin + started) * 1000),
      });
    // The bus carries hundreds of events. Of each type the first is kept, and any that makes the hook throw.
    const type = input?.event?.type;
    let record = heard.has(type) ? undefined : begin();
    if (type) heard.add(type);
    /** @param {object} end */
    const finish = (end) =>
      writeFileSync(`${(record ??= begin())}.end`, toJson({ exit: 0, duration_us: Math.round((performance.now() - started) * 1000), ...end }));
    /** @type {[string, unknown, string][]} */
    const before = Object.entries(output ?? {}).map(([key, value]) => [key, value, toJson(value)]);
    try {
      const returned = await hook.call(hooks, input, output);
      if (record) finish({ stdout: reply(output, before, returned) });
      return returned;
    } catch (/** @type {any} */ error) {
      finish(isCrash(error) ? { exit: 1, stderr: String(error) } : { stdout: toJson({ throw: String(error?.message ?? error) }) });
      throw error;
    }
  };
}

/** @param {unknown} error @returns {never} */
function failedToLoad(error) {
  store(label, { error: String(error) });
  throw error;
}

/** @param {(...parameters: unknown[]) => unknown} plugin */
const observedPlugin = (plugin) => async (/** @type {unknown[]} */ ...parameters) => {
  /** @type {any} */
  const hooks = await Promise.resolve().then(() => plugin(...parameters)).catch(failedToLoad);
  const names = Object.keys(hooks ?? {}).filter((name) => typeof hooks[name] === "function");
  store(label, { hooks: names });
  for (const name of names) hooks[name] = observed(hooks, name);
  return hooks;
};

async function exportsWithShims() {
  const module = await import(pathToFileURL(original).href).catch(failedToLoad);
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
