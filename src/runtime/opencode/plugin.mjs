// OpenCode has plugins in place of command hooks. This one forwards each hook to the recorder and does as it replies.
import { spawnSync } from "node:child_process";

/** @typedef {{ event: string, program: string, label: string }} Registration */
/** @typedef {{ throw?: string, return?: unknown, set?: Record<string, unknown>, push?: Record<string, unknown>, prompt?: string }} Reply */

/** @type {Registration[]} */
const registrations = [/* registrations */];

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
 * @param {any} client
 * @param {Registration} registration
 * @param {{ input?: any, output?: any, event?: any }} payload
 * @returns {Promise<unknown>}
 */
async function forward(client, { program, label }, payload) {
  const run = spawnSync(program, [label], { input: JSON.stringify(payload), encoding: "utf8" });
  /** @type {Reply} */
  const reply = JSON.parse(run.stdout || "{}");
  if (reply.throw) throw new Error(reply.throw);
  for (const [path, value] of Object.entries(reply.set ?? {})) {
    const [holder, key] = locate(payload.output, path);
    holder[key] = value;
  }
  for (const [path, value] of Object.entries(reply.push ?? {})) {
    const [holder, key] = locate(payload.output, path);
    holder[key].push(value);
  }
  if (reply.prompt) {
    const parts = [{ type: "text", text: reply.prompt }];
    await client.session.prompt({ path: { id: payload.event.properties.sessionID }, body: { parts } });
  }
  return reply.return;
}

/**
 * @param {{ client: any }} context
 * @returns {Promise<Record<string, (input: any, output: any) => Promise<unknown>>>}
 */
export const Probe = async ({ client }) => {
  const names = new Set(["event", ...registrations.map(({ event }) => event).filter((event) => !event.startsWith("event:"))]);
  /** @type {(name: string) => (input: any, output: any) => Promise<unknown>} */
  const hook = (name) => async (input, output) => {
    // The hook named `event` hears the whole bus.
    const [event, payload] = name === "event" ? [`event:${input.event.type}`, input] : [name, { input, output }];
    // OpenCode retries a rate limit for minutes, and tells nobody but the bus.
    if (event === "event:session.status" && input.event.properties.status?.type === "retry") {
      console.error(`agent-hook-probe: retrying: ${input.event.properties.status.message}`);
    }
    let returned;
    for (const registration of registrations.filter((candidate) => candidate.event === event)) {
      const forwarded = forward(client, registration, payload);
      // OpenCode does not wait for the bus, so its listeners must all be told before anything is awaited.
      if (name !== "event") returned = await forwarded;
    }
    return returned;
  };
  return Object.fromEntries([...names].map((name) => [name, hook(name)]));
};
