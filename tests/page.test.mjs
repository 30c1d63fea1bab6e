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
  assert.deepEqual(await texts(page, ".group td"), ["Yes", "Yes", "No\nthe call runs unasked", "Yes\nexcept with no output\n✗ breaks a promise"]);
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

test("Back restores the controls with the table", async () => {
  const page = await open("view=checks&runtime=qwen");
  const [whole] = await texts(page, "thead small");
  await page.locator("[value=failures]").check();
  assert.ok(whole.endsWith(`✗ ${(await texts(page, "th[scope=row]")).length}`), whole);
  await page.goBack();
  assert.equal(await page.locator("[value=failures]").isChecked(), false);
  assert.deepEqual([await texts(page, "thead small"), await texts(page, "th[scope=row]")], [[whole], []]);
});

test("a failing cell has an address, explains itself, and its command shows the failure", async () => {
  const first = await open("view=checks&runtime=grok&only=failures&find=matchers");
  await first.locator("tr:not(.group) td.fail button:visible").first().click();
  const page = await open(first.url());
  const [name, facts] = [await page.locator("#name").innerText(), await page.locator("#facts").innerText()];
  assert.match(facts, /Hook\nSessionStart.*What was promised\n.+What happened\nsilent: the hook does not run.*What should have\nfires.*Elsewhere\nfires on .*claude/s);
  assert.match(await page.locator("#facts a").first().getAttribute("href"), /^https:.*#/);

  const PATH = ["target/debug", "target/tools/bin"].map((folder) => join(root, folder)).join(":") + ":/usr/bin:/bin";
  const { NODE_EXTRA_CA_CERTS, npm_config_registry, HOME } = process.env;
  const env = { PATH, HOME: work, AGENT_HOOK_PROBE_CACHE: join(root, "target/tmp/cache"), NODE_EXTRA_CA_CERTS, npm_config_registry, npm_config_userconfig: `${HOME}/.npmrc` };
  const run = spawnSync("sh", ["-c", await page.locator("#facts .command").innerText()], { env, cwd: work, encoding: "utf8" });
  assert.equal(run.status, 1, run.stderr);
  assert.ok(run.stdout.includes(`FAIL  ${name} `), run.stdout);
});

test("a cell gives its reply and a payload, ready to copy", async () => {
  const page = await open("view=checks&runtime=gemini&find=decisions/deny");
  await page.locator("tr:has(th:text-is('decisions/deny')) td button:visible").first().click();
  assert.deepEqual(JSON.parse(await page.locator("#facts .reply").innerText()), { decision: "deny", reason: "..." });
  assert.equal(JSON.parse(await page.locator("#facts .payload").innerText()).hook_event_name, "BeforeTool");
  const byExitCode = await open(page.url().replaceAll("deny", "exit-2"));
  assert.deepEqual(await byExitCode.locator("#facts .reply").allInnerTexts(), ["...", "exit 2"]);
});

test("differences are between runtimes, and a lack is one", async () => {
  const page = await open("view=checks&runtime=claude&runtime=codex&only=differences");
  const rows = await page.evaluate(() =>
    [...document.querySelectorAll("tr:not(.group):has(th[scope=row])")]
      .filter((row) => row.offsetParent)
      .map((row) => [...row.cells].filter((cell) => cell.offsetParent).map((cell) => cell.innerText.replace(/^[✓✗] /, ""))),
  );
  // The columns are Claude Code's two surfaces, and then Codex's three.
  const firstResult = (cells) => cells.find((text) => !["", "–"].includes(text));
  assert.ok(rows.some((cells) => cells.slice(3).every((text) => text === "–")));
  assert.deepEqual(rows.filter((cells) => !cells[0].includes("@") && firstResult(cells.slice(1, 3)) === firstResult(cells.slice(3))), []);
});

test("no view and no filter changes a total", async () => {
  const page = await open("view=checks&runtime=qwen");
  const totals = await texts(page, "thead small");
  const stop = page.locator("tbody[data-view=checks] .group:has(button:text-is('stop')) td:visible");
  const ofAll = await stop.allInnerTexts();
  await find(page, "stop/block-always");
  assert.deepEqual([await stop.allInnerTexts(), await texts(page, "thead small")], [ofAll, totals]);
  assert.deepEqual(await texts(await open("runtime=qwen"), "thead small"), totals);
  assert.ok(totals.every((total) => !total.endsWith("✗ 0")), totals.join());
});

test("the search knows vendors, and both spellings of an event or a field", async () => {
  const page = await open("view=checks");
  await find(page, "OpenAI pre_tool_use permission_decision");
  assert.deepEqual(await texts(page, "thead b"), ["codex", "codex", "codex"]);
  assert.ok((await texts(page, "th[scope=row]")).includes("decisions/deny"));
  const fields = await texts(await open("view=payloads&find=toolName"), "th[scope=row]");
  assert.ok(fields.includes("/tool_name") && fields.includes("/toolName"), fields.join());
});

test("a link scrolls to its row", async () => {
  const page = await open("view=checks&row=tool-failure/shell-pre", { width: 1000, height: 500 });
  const { y } = await page.locator("tbody[data-view=checks] th:text-is('tool-failure/shell-pre')").boundingBox();
  assert.ok(y > 0 && y < 500, String(y));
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
