// Stands in for a user's extension, and hands it a `pi` whose handlers are observed.
import { beginCall, endOfThrow, failedToLoad, importOriginal, loaded, toJson } from "../families/recording.mjs";

/** These come with every piece of a streamed answer, so only the first of each is kept, and any that throws. */
const FREQUENT = ["message_update", "tool_execution_update", "provider_stream_event"];

/**
 * @param {string} name
 * @param {(event: any, context: unknown) => unknown} handler
 * @param {{ followUp?: string }} sent What the extension has sent the agent during the call.
 */
function observed(name, handler, sent) {
  let wasHeard = false;
  return async (/** @type {any} */ event, /** @type {unknown} */ context) => {
    const started = performance.now();
    let finish = wasHeard && FREQUENT.includes(name) ? undefined : beginCall(name, event, started);
    wasHeard = true;
    const [input, inputBefore] = [event?.input, toJson(event?.input)];
    delete sent.followUp;
    try {
      const returned = await handler(event, context);
      /** @type {Record<string, unknown>} */
      const reply = { ...sent, ...(typeof returned === "object" ? returned : { returned }) };
      if (toJson(event?.input) !== inputBefore) reply[event.input === input ? "changedInput" : "replacedInput"] = event.input;
      finish?.({ stdout: toJson(reply) === "{}" ? "" : toJson(reply) });
      return returned;
    } catch (error) {
      (finish ??= beginCall(name, event, started))(endOfThrow(error));
      throw error;
    }
  };
}

/** @param {any} pi */
export default async function standIn(pi) {
  const { default: setUp } = await importOriginal();
  /** @type {string[]} */
  const names = [];
  /** @type {{ followUp?: string }} */
  const sent = {};
  const watched = {
    ...pi,
    on: (/** @type {string} */ name, /** @type {any} */ handler) => {
      names.push(name);
      return pi.on(name, observed(name, handler, sent));
    },
    sendUserMessage: (/** @type {unknown} */ message, /** @type {unknown} */ options) => {
      sent.followUp = typeof message === "string" ? message : "";
      return pi.sendUserMessage(message, options);
    },
  };
  await Promise.resolve().then(() => setUp(watched)).catch(failedToLoad);
  loaded(names);
}
