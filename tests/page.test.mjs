// The compatibility page, in a real browser, on the committed snapshots.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const { chromium } = createRequire(join(root, ".ci/"))("playwright-core");
const work = mkdtempSync(join(tmpdir(), "page-"));
execFileSync(join(root, "target/debug/agent-hook-probe"), ["matrix", join(root, "snapshots"), "--html", join(work, "page.html")]);

const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium || command -v google-chrome"], { encoding: "utf8" }).trim(),
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
});
after(async () => {
  await browser.close();
  rmSync(work, { recursive: true });
});

async function open(address = "", viewport = { width: 1400, height: 900 }) {
  const page = await browser.newPage({ viewport });
  page.on("pageerror", assert.fail);
  await page.goto(address.startsWith("file:") ? address : `${pathToFileURL(join(work, "page.html"))}#${address}`);
  return page;
}

const texts = (page, selector) =>
  page.evaluate((all) => [...document.querySelectorAll(all)].filter((one) => one.offsetParent).map((one) => one.innerText), selector);
const find = (page, text) => page.locator("[name=find]").fill(text);

test("it opens on plain questions, with an answer and its exceptions for each runtime", async () => {
  const page = await open();
  assert.ok((await texts(page, ".group th")).length >= 20);
  await find(page, "Does exit 2 from a pre-tool hook block the call? claude qwen cline");
  assert.deepEqual(await texts(page, "thead b"), ["claude", "claude", "cline", "qwen"]);
  assert.deepEqual(await texts(page, ".group td"), ["Yes", "Yes", "No", "Yes\nexcept with no output\n✗ breaks a promise"]);
  await page.locator(".group button:visible").click();
  assert.ok((await texts(page, "th[scope=row]")).includes("decisions/exit-2-silent"));
});

test("the filter knows plain words, native event names and runtimes", async () => {
  const page = await open("view=checks");
  for (const [words, row] of [["exit code 2", "decisions/exit-2"], ["BeforeTool", "decisions/deny"], ["Copilot CLI deny", "decisions/deny@pascal"]]) {
    await find(page, words);
    assert.ok((await texts(page, "th[scope=row]")).includes(row), words);
  }
  assert.deepEqual(await texts(page, "thead b"), ["copilot", "copilot"]);
  await find(page, "no such words");
  assert.equal((await texts(page, "#nothing")).length, 1);
});

test("payloads keep tools and dialects apart", async () => {
  const page = await open("view=payloads&runtime=copilot&find=pre_tool+/tool_input/command");
  const groups = await texts(page, ".group th");
  assert.ok(groups.includes("payload of pre_tool, shell tool, @pascal") && groups.every((name) => name.endsWith("@pascal")), groups.join());
});

test("Back restores the controls with the table, and totals follow the filter", async () => {
  const page = await open("view=checks&runtime=qwen");
  const [whole] = await texts(page, "thead small");
  await page.locator("[value=failures]").check();
  const failing = (await texts(page, "th[scope=row]")).length;
  assert.deepEqual(await texts(page, "thead small"), [`✓ 0 · ✗ ${failing}`]);
  await page.goBack();
  assert.equal(await page.locator("[value=failures]").isChecked(), false);
  assert.deepEqual([await texts(page, "thead small"), await texts(page, "th[scope=row]")], [[whole], []]);
});

test("a failing cell has an address, explains itself, and its command shows the failure", async () => {
  const first = await open("view=checks&runtime=grok&only=failures&find=matchers");
  await first.locator("tr:not(.group) td.fail button:visible").first().click();
  const page = await open(first.url());
  const [name, facts] = [await page.locator("#name").innerText(), await page.locator("#facts").innerText()];
  assert.match(facts, /Hook\nSessionStart.*What was promised\n.+What happened\nsilent/s);
  assert.match(await page.locator("#facts a").first().getAttribute("href"), /^https:.*#/);

  const PATH = ["target/debug", "target/tools/bin"].map((folder) => join(root, folder)).join(":") + ":/usr/bin:/bin";
  const { NODE_EXTRA_CA_CERTS, npm_config_registry, HOME } = process.env;
  const env = { PATH, HOME: work, AGENT_HOOK_PROBE_CACHE: join(root, "target/tmp/cache"), NODE_EXTRA_CA_CERTS, npm_config_registry, npm_config_userconfig: `${HOME}/.npmrc` };
  const run = spawnSync("sh", ["-c", await page.locator("#facts pre").innerText()], { env, cwd: work, encoding: "utf8" });
  assert.equal(run.status, 1, run.stderr);
  assert.ok(run.stdout.includes(`FAIL  ${name} `), run.stdout);
});

test("at phone width, keyboard focus stays clear of the first column", async () => {
  const page = await open("view=checks&find=decisions/deny-legacy-reason", { width: 375, height: 700 });
  await page.locator("tr:not(.group) td button:visible").nth(12).focus();
  for (let step = 0; step < 12; step += 1) {
    await page.keyboard.press("Shift+Tab");
    const isOnTop = await page.evaluate(() => {
      const { left, top } = document.activeElement.getBoundingClientRect();
      return document.elementFromPoint(left + 3, top + 3) === document.activeElement;
    });
    assert.ok(isOnTop, `after ${step + 1} steps back`);
  }
});
