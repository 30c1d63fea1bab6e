// OpenCode has plugins in place of command hooks. This one forwards one hook to the recorder and does as it replies.
import { execFile, spawnSync } from "node:child_process";

/** @typedef {{ throw?: string, return?: unknown, set?: Record<string, unknown>, push?: Record<string, unknown>, prompt?: string }} Reply */

const { event: name, program, label } = { event: "", program: "", label: "" };

/**
 * The object that holds a path's last key, and that key.
 * @param {any} root
 * @param {string} path
 * @returns {[any, string]}
 */
function locate(root, path) {
  const keys = path.split("/");
  const last = keys.pop() ?? "";
  return [keys.reduce((holder, key) => holder[key], root), last];
}

/**
 * Does not block, so that it is OpenCode that waits for the hook, or fails to.
 * @param {unknown} input
 * @param {any} output
 * @returns {Promise<unknown>}
 */
async function hook(input, output) {
  /** @type {string} */
  const answer = await new Promise((resolve) => {
    execFile(program, [label], (_error, stdout) => resolve(stdout)).stdin?.end(JSON.stringify({ input, output }));
  });
  /** @type {Reply} */
  const reply = JSON.parse(answer || "{}");
  if (reply.throw !== undefined) throw new Error(reply.throw);
  for (const [path, value] of Object.entries(reply.set ?? {})) {
    const [holder, key] = locate(output, path);
    holder[key] = value;
  }
  for (const [path, value] of Object.entries(reply.push ?? {})) {
    const [holder, key] = locate(output, path);
    if (Array.isArray(holder[key])) holder[key].push(value);
    else holder[key] += value;
  }
  return reply.return;
}

/**
 * Hears the whole bus. OpenCode never waits for a listener, so this one blocks until the event is recorded.
 * @param {any} client
 * @param {any} event
 */
async function listen(client, event) {
  // OpenCode retries a rate limit for minutes, and tells nobody but the bus.
  if (event.type === "session.status" && event.properties.status?.type === "retry") {
    console.error(`agent-hook-probe: retrying: ${event.properties.status.message}`);
  }
  if (name !== `event:${event.type}`) return;
  /** @type {Reply} */
  const reply = JSON.parse(spawnSync(program, [label], { input: JSON.stringify({ event }), encoding: "utf8" }).stdout || "{}");
  if (reply.prompt) {
    await client.session.prompt({ path: { id: event.properties.sessionID }, body: { parts: [{ type: "text", text: reply.prompt }] } });
  }
}

/** @param {{ client: any }} context */
export const Probe = async ({ client }) => ({
  event: (/** @type {{ event: unknown }} */ { event }) => listen(client, event),
  ...(name.startsWith("event:") ? {} : { [name]: hook }),
});
