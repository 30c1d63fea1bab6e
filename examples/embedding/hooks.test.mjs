import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

test("deploys are blocked", { timeout: 180_000 }, () => {
  const steps = '{ shell = "echo deploy-prod", expect = "blocked" }';
  const input = `runtimes = ["claude"]\n[[test]]\nname = "deploys"\nsteps = [${steps}]`;
  const run = spawnSync("agent-hook-probe", ["test", "-", "--project", ".", "--json"], { input, encoding: "utf8" });
  expect(JSON.parse(run.stdout).result, run.stdout).toBe("PASS");
});
