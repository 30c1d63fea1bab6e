// Pi has extensions in place of command hooks. This one forwards one event to the recorder and does as it replies.
// It is CommonJS, which Pi loads without first starting its compiler.
const { execFile } = require("node:child_process");
const { setTimeout: sleep } = require("node:timers/promises");

/** @typedef {{ throw?: string, return?: unknown, input?: object, newInput?: object, followUp?: string }} Reply */

const { event: name, program, label } = { event: "", program: "", label: "" };

/** @param {any} pi */
module.exports = function probe(pi) {
  pi.on(name, async (/** @type {any} */ event, /** @type {any} */ context) => {
    /** @type {string} */
    const answer = await new Promise((resolve) => {
      execFile(program, [label], (_error, stdout) => resolve(stdout)).stdin?.end(JSON.stringify(event));
    });
    /** @type {Reply} */
    const reply = JSON.parse(answer || "{}");
    if (reply.throw !== undefined) throw new Error(reply.throw);
    if (reply.input) Object.assign(event.input, reply.input);
    if (reply.newInput) event.input = reply.newInput;
    if (reply.followUp) {
      pi.sendUserMessage(reply.followUp, { deliverAs: "followUp" });
      // The message first passes the prompt hooks, and a headless Pi would end meanwhile.
      for (let tries = 0; tries < 1000 && !context.hasPendingMessages(); tries += 1) await sleep(10);
    }
    return reply.return;
  });
};
