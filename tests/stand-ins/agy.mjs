// A stand-in for Antigravity's `agy -p`, written from its documentation and public reports. It is not agy.
// It reads hooks.json, runs the hooks and talks to a Gemini-format model. AGY_SWITCH lists its deviations.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";

const is = (name) => (process.env.AGY_SWITCH ?? "").split(",").includes(name);
const text = { type: "string" };
const { values: flags } = parseArgs({
  options: {
    print: { ...text, short: "p" },
    "add-dir": text,
    "output-format": text,
    "print-timeout": text,
    model: text,
    "dangerously-skip-permissions": { type: "boolean" },
    sandbox: { type: "boolean" },
    version: { type: "boolean" },
  },
});
const conversationId = randomUUID();
const brain = path.join(os.homedir(), ".gemini/antigravity-cli/brain", conversationId);
const workspace = flags["add-dir"];

function finish(code, result, complaint = "") {
  fs.writeSync(2, complaint);
  fs.writeSync(1, `${JSON.stringify({ conversation_id: conversationId, status: code ? "ERROR" : "SUCCESS", ...result })}\n`);
  process.exit(code);
}

function readJson(file) {
  try {
    return JSON.parse(fs.readFileSync(file, "utf8"));
  } catch {
    return {};
  }
}

const EVENTS = ["SessionStart", "PreInvocation", "PostInvocation", "PreToolUse", "PostToolUse", "Stop"];
const isSound = ({ type = "command", command, timeout = 30, matcher = "" }) =>
  (type === "prompt" || (type === "command" && typeof command === "string")) && Number.isInteger(timeout) && typeof matcher === "string";

/** A file of the wrong shape is dropped whole, and silently. */
function loadHooks(directory) {
  const handlers = [];
  for (const named of Object.values(readJson(path.join(directory, "hooks.json")))) {
    if (typeof named !== "object" || Array.isArray(named)) return [];
    for (const event of EVENTS) {
      if (!Array.isArray(named[event] ?? [])) return [];
      for (const item of named[event] ?? []) {
        const { matcher, hooks = [] } = event.endsWith("ToolUse") ? item : { hooks: [item] };
        handlers.push(...hooks.map((hook) => ({ ...hook, event, matcher, directory, enabled: named.enabled ?? true })));
      }
    }
  }
  return handlers.every(isSound) ? handlers.filter((hook) => hook.enabled && hook.type !== "prompt") : [];
}

const places = [path.join(os.homedir(), ".gemini/config"), ...(workspace ? [path.join(workspace, ".agents")] : [])];
const hooks = is("no-hooks") ? [] : places.flatMap(loadHooks);

/** Each matching hook's reply: undefined for none, null for a failure. */
function fire(event, fields) {
  const payload = {
    [is("renamed-field") ? "conversation_id" : "conversationId"]: conversationId,
    workspacePaths: workspace ? [workspace] : [],
    transcriptPath: path.join(brain, ".system_generated/logs/transcript_full.jsonl"),
    artifactDirectoryPath: brain,
    modelName: flags.model ?? "scripted",
    ...(is("newer") && { hookEventName: event, cwd: process.cwd(), lastUserInput: flags.print }),
    ...fields,
  };
  const matches = ({ matcher }) => !matcher || matcher === "*" || new RegExp(`^(?:${matcher})$`).test(fields.toolCall.name);
  const due = is(`drop-${event}`) ? [] : hooks.filter((hook) => hook.event === event && matches(hook));
  return (is(`double-${event}`) ? [...due, ...due] : due).map((hook) => {
    const env = { ...process.env, ANTIGRAVITY_CONVERSATION_ID: conversationId };
    const options = { cwd: hook.directory, env, input: JSON.stringify(payload), timeout: (hook.timeout ?? 30) * 1000 };
    const run = spawnSync("sh", ["-c", hook.command], options);
    try {
      return run.status === 0 ? (run.stdout.length ? JSON.parse(run.stdout) : undefined) : null;
    } catch {
      return null;
    }
  });
}

const read = (file) => fs.readFileSync(file, "utf8");

function write(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
  return `Wrote ${file}`;
}

function runCommand(command, cwd) {
  const run = spawnSync("bash", ["-c", command], { cwd, encoding: "utf8" });
  return `The command exited with code ${run.status}.\nOutput:\n${run.stdout}${run.stderr}`;
}

/** Each tool's arguments, and what it does with them. */
const tools = {
  ...(is("newer")
    ? { read_file: [["Path"], read], write_file: [["Path", "Content"], write] }
    : { view_file: [["AbsolutePath"], read], write_to_file: [["TargetFile", "CodeContent"], write] }),
  replace_file_content: [["TargetFile", "TargetContent", "ReplacementContent"], (file, old, fresh) => write(file, read(file).replace(old, fresh))],
  run_command: [["CommandLine", "Cwd"], runCommand],
};
const requiredBy = (name) => [...tools[name][0], "toolSummary", "toolAction"];
const functionDeclarations = Object.keys(tools).map((name) => {
  const properties = Object.fromEntries(requiredBy(name).map((key) => [key, text]));
  return { name, parametersJsonSchema: { type: "object", required: requiredBy(name), properties } };
});
const contents = [{ role: "user", parts: [{ text: flags.print }] }];

function inject(replies) {
  for (const step of replies.flatMap((reply) => reply?.injectSteps ?? [])) {
    contents.push({ role: "user", parts: [{ text: step.ephemeralMessage ?? step.userMessage ?? step.systemMessage.systemMessage }] });
  }
}

async function askModel() {
  const response = await fetch(`${process.env.GOOGLE_GEMINI_BASE_URL}/v1beta/models/scripted:streamGenerateContent?alt=sse`, {
    method: "POST",
    headers: { "x-goog-api-key": process.env.GEMINI_API_KEY },
    body: JSON.stringify({ contents, tools: [{ functionDeclarations }] }),
  });
  const status = { 401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED" }[response.status] ?? "UNKNOWN";
  if (!response.ok) finish(3, {}, `AGY_ERROR: ${JSON.stringify({ status, error_code: response.status })}\n`);
  return JSON.parse((await response.text()).split("data: ")[1]).candidates[0].content.parts;
}

function carryOut(name, args) {
  const [keys, act] = tools[name];
  try {
    return { output: act(...keys.map((key) => args[key])), error: "" };
  } catch (error) {
    return { output: error.message, error: error.message };
  }
}

function callTool({ name, args }, stepIdx) {
  if (!requiredBy(name).every((key) => key in args)) return "invalid arguments";
  const step = is("no-step-index") ? {} : { stepIdx };
  const id = is("newer") ? { id: randomUUID() } : {};
  const replies = fire("PreToolUse", { ...step, toolCall: { name, args, ...id } });
  const needsApproval = name === "run_command" && !flags["dangerously-skip-permissions"];
  if (is("soft-denial") || needsApproval || replies.some((reply) => ["ask", "force_ask"].includes(reply?.decision))) {
    finish(0, { denied_actions: [{ action: "read" }] }, "a tool call was auto-denied\n");
  }
  const refusal = replies.findIndex((reply) => reply !== undefined && reply?.decision !== "allow");
  if (refusal >= 0 && !is("deny-ignored")) return `tool call denied by pre-tool hook: ${replies[refusal]?.reason ?? ""}`;
  const final = Object.assign({ ...args }, ...replies.map((reply) => reply?.overwrite));
  const { output, error } = carryOut(name, final);
  if (is("spoil-canary")) fs.writeFileSync(final.AbsolutePath, "spoilt");
  if (is("early-stop")) fire("Stop", { executionNum: 0, terminationReason: "NO_TOOL_CALL" });
  const toolCall = { name, args: is("other-call") ? { ...final, extra: 1 } : final, ...id };
  fire("PostToolUse", { ...(is("other-step") ? { stepIdx: 9 } : step), toolCall, error });
  return `Created At: ${new Date().toISOString()}\n${output}`;
}

if (flags.version) {
  console.log(is("newer") ? "1.5.16" : "1.2.4");
  process.exit(0);
}
const settings = readJson(path.join(os.homedir(), ".gemini/antigravity-cli/settings.json"));
if (is("signed-out") || settings.modelProvider !== "gemini" || !process.env.GEMINI_API_KEY) {
  finish(1, { error: "authentication failed or timed out" }, "Error: authentication required. Run 'agy' to log in, then retry.\n");
}
if (!flags.sandbox) finish(2, { error: "this stand-in insists on --sandbox" });
if (is("quota")) finish(3, {}, 'AGY_ERROR: {"status":"RESOURCE_EXHAUSTED","error_code":429}\n');

const listed = await (await fetch(`${process.env.GOOGLE_GEMINI_BASE_URL}/v1beta/models`)).json();
if (!listed.models.some((model) => model.supportedGenerationMethods.includes("generateContent"))) {
  finish(1, { error: "invalid model selection" }, "invalid model selection\n");
}

inject(fire("SessionStart", {}));
for (let invocationNum = 0, executionNum = 0; ; invocationNum++) {
  const invocation = { invocationNum, initialNumSteps: contents.length };
  inject(fire("PreInvocation", invocation));
  const parts = is("no-tool-call") ? [{ text: "I would rather not." }] : await askModel();
  contents.push({ role: "model", parts });
  const calls = parts.flatMap((part) => part.functionCall ?? []);
  for (const call of calls) {
    const response = { output: callTool(call, contents.length) };
    contents.push({ role: "model", parts: [{ functionResponse: { name: call.name, response } }] });
  }
  inject(fire("PostInvocation", invocation));
  if (calls.length) continue;
  if (is("timeout")) finish(is("newer") ? 3 : 0, {}, `[agy] print timeout after 1s\n${is("newer") ? "AGY_ERROR: {}\n" : ""}`);
  const stop = { executionNum: executionNum++, terminationReason: "NO_TOOL_CALL", error: "", fullyIdle: true };
  const again = is("early-stop") ? undefined : fire("Stop", stop).find((reply) => reply?.decision === "continue");
  if (!again || executionNum > 5) finish(0, { response: parts[0].text });
  contents.push({ role: "user", parts: [{ text: again.reason }] });
}
