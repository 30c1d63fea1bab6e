// What every runtime's shim shares: it loads a user's plugin, and records each call of a hook as the tap would.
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
export function toJson(value) {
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
 * Stores the start of a hook's call, and returns what stores its end.
 * @param {string} event
 * @param {unknown} payload
 * @param {number} started
 */
export function beginCall(event, payload, started) {
  const tapped = { command: original, started_us: Math.round((performance.timeOrigin + started) * 1000) };
  const record = store(`${label}-${event.replace(/[^A-Za-z0-9]/gu, "_")}`, payload, tapped);
  return (/** @type {object} */ end) =>
    writeFileSync(`${record}.end`, toJson({ exit: 0, duration_us: Math.round((performance.now() - started) * 1000), ...end }));
}

/** @param {any} error */
export const endOfThrow = (error) =>
  isCrash(error) ? { exit: 1, stderr: String(error) } : { stdout: toJson({ throw: String(error?.message ?? error) }) };

/** @param {string[]} hooks */
export const loaded = (hooks) => store(label, { hooks });

/** @param {unknown} error @returns {never} */
export function failedToLoad(error) {
  store(label, { error: String(error) });
  throw error;
}

export const importOriginal = () => import(pathToFileURL(original).href).catch(failedToLoad);
