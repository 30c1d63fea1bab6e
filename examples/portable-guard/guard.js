// A guard in Node.js, which every system that has the agent CLIs can run.
const { command = "" } = JSON.parse(require("node:fs").readFileSync(0, "utf8")).tool_input;
if (command.includes("deploy-prod")) {
  console.error("Deploys go through the pipeline.");
  process.exitCode = 2;
}
