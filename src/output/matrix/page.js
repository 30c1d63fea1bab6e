// Filters the matrix and explains a cell. The address holds the whole state, and the page is drawn from it.
// Text from snapshots only ever becomes text nodes.

/** @typedef {{runtime: string, only: string[], expected: string, says: string, source: string, further_sources: string[]}} Promised */
/** @typedef {{scenario: string, does: string, looks_at: string, events: string[], promises: Promised[]}} Entry */
/** @typedef {{name: string, events: Record<string, Record<string, string>>}} Runtime */
/** @typedef {{words: string[], columns: number[], only: string[]}} Filter */

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(tag: string, ...children: (Node | string)[]) => HTMLElement} */
const element = (tag, ...children) => {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
};

/** @type {{entries: Record<string, Entry>, runtimes: Record<string, Runtime>, scenarios: string[]}} */
const notes = JSON.parse(byId("notes").textContent ?? "");
const entries = new Map(Object.entries(notes.entries));
const runtimes = new Map(Object.entries(notes.runtimes));
const table = /** @type {HTMLTableElement} */ (document.querySelector("table"));
const controls = /** @type {HTMLFormElement} */ (byId("controls"));
const dialog = /** @type {HTMLDialogElement} */ (byId("details"));
const inputs = [...controls.querySelectorAll("input")];
const headings = [...table.rows[0].cells];
const groups = [...table.tBodies];
const hiddenColumns = document.head.appendChild(element("style"));

/** @type {() => URLSearchParams} */
const state = () => new URLSearchParams(location.hash.slice(1));
/** @type {(row: HTMLTableRowElement) => string} */
const nameOf = (row) => row.cells[0].textContent ?? "";
/** @type {(row: HTMLTableRowElement) => Entry | undefined} */
const entryOf = (row) => entries.get(nameOf(row).split("@")[0]);
/** @type {(heading: Element) => string} */
const titleOf = (heading) => [...heading.children].slice(0, 3).map((part) => part.textContent).join(" ");
/** @type {(group: HTMLTableSectionElement) => HTMLTableRowElement[]} */
const rowsOf = (group) => [...group.rows].slice(1);

/**
 * Lower case, with one spelling for "exit code 2", "exits 2" and "exit-2".
 * @type {(text: string) => string}
 */
const searchable = (text) => text.toLowerCase().replace(/exit(?:s|ed)?(?: with)?(?: code| status)?[ -](\d)/g, "exit-$1");

/**
 * What every runtime calls these events.
 * @type {(keys: string[]) => string[]}
 */
const nativeNames = (keys) =>
  [...runtimes.values()].flatMap(({ events }) => Object.values(events)).flatMap((names) => keys.map((key) => names[key] ?? ""));

/** @type {Map<HTMLTableRowElement, string>} */
const searchTexts = new Map();
for (const group of groups) {
  const title = nameOf(group.rows[0]);
  const payloadEvents = group.dataset.view === "payloads" ? [title.split(/[ ,]/)[2]] : [];
  for (const row of rowsOf(group)) {
    const entry = entryOf(row);
    const names = new Set(nativeNames(entry?.events ?? payloadEvents));
    searchTexts.set(row, searchable([title, nameOf(row), entry?.does, entry?.looks_at, ...names].join(" ")));
  }
}

/**
 * A word that names a runtime chooses its columns, and the other words choose rows.
 * @param {URLSearchParams} wanted
 * @returns {Filter}
 */
function filterOf(wanted) {
  const ids = new Set(headings.map((heading) => heading.dataset.runtime));
  let text = searchable(wanted.get("find") ?? "");
  for (const [id, { name }] of runtimes) text = text.replaceAll(name.toLowerCase(), id);
  const words = text.split(/[\s,]+/).filter(Boolean);
  const chosen = [...wanted.getAll("runtime"), ...words.filter((word) => ids.has(word))];
  const isChosen = (/** @type {number} */ column) => chosen.length === 0 || chosen.includes(headings[column].dataset.runtime ?? "");
  const columns = [...headings.keys()].slice(1).filter(isChosen);
  return { words: words.filter((word) => !ids.has(word)), columns, only: wanted.getAll("only") };
}

/** @type {(cell: HTMLTableCellElement) => boolean} */
const hasResult = (cell) => cell.className !== "skipped" && cell.textContent !== "";

/**
 * @param {HTMLTableRowElement} row
 * @param {Filter} filter
 * @returns {boolean}
 */
function fits(row, { words, columns, only }) {
  const cells = columns.map((column) => row.cells[column]);
  const results = cells.filter(hasResult);
  // A payload that lacks a field differs from one that has it.
  const compared = row.parentElement?.dataset.view === "payloads" ? cells : results;
  const distinct = new Set(compared.map((cell) => cell.textContent?.replace("✓ ", "")));
  return (
    results.length > 0 &&
    words.every((word) => searchTexts.get(row)?.includes(word)) &&
    (!only.includes("differences") || (row.classList.contains("differs") && distinct.size > 1)) &&
    (!only.includes("failures") || results.some((cell) => cell.className === "fail"))
  );
}

/** @type {(rows: HTMLTableRowElement[], column: number, kind: string) => number} */
const count = (rows, column, kind) =>
  new Set(rows.filter((row) => row.cells[column].className === kind && hasResult(row.cells[column])).map((row) => (entryOf(row) ? nameOf(row) : row))).size;

/**
 * The class and the text that sum up some rows in a column.
 * @param {HTMLTableRowElement[]} rows
 * @param {number} column
 * @returns {[string, string]}
 */
function tally(rows, column) {
  const [passed, failed, seen, fields] = ["pass", "fail", "behaviour", "types"].map((kind) => count(rows, column, kind));
  if (failed) return ["fail", `✗ ${failed} of ${passed + failed}`];
  if (passed) return ["pass", `✓ ${passed}`];
  if (seen) return ["behaviour", `${seen} seen`];
  return fields ? ["types", `${fields} fields`] : ["skipped", "–"];
}

/**
 * Shows the rows of a group that fit, and returns them.
 * @param {HTMLTableSectionElement} group
 * @param {Filter} filter
 * @param {boolean} isOpen
 * @returns {HTMLTableRowElement[]}
 */
function drawGroup(group, filter, isOpen) {
  const fitting = rowsOf(group).filter((row) => fits(row, filter));
  for (const row of rowsOf(group)) row.hidden = !isOpen || !fitting.includes(row);
  group.querySelector("button")?.setAttribute("aria-expanded", String(isOpen));
  if (group.dataset.view !== "questions") {
    for (const column of filter.columns) {
      const cell = group.rows[0].cells[column];
      [cell.className, cell.textContent] = tally(fitting, column);
    }
  }
  return fitting;
}

/** @returns {void} */
function draw() {
  const wanted = state();
  const views = inputs.filter((input) => input.name === "view");
  const view = (views.find((input) => input.value === wanted.get("view")) ?? views[0]).value;
  wanted.set("view", view);
  for (const input of inputs) {
    if (input.type === "search") input.value = wanted.get(input.name) ?? "";
    else input.checked = wanted.getAll(input.name).includes(input.value);
  }
  const filter = filterOf(wanted);
  const hidden = [...headings.keys()].slice(1).filter((column) => !filter.columns.includes(column));
  hiddenColumns.textContent = hidden.map((column) => `tr > :nth-child(${column + 1}) { display: none; }`).join("\n");
  byId("chosen").textContent = hidden.length ? `(${filter.columns.length} of ${headings.length - 1} columns)` : "(all)";

  // A filter opens the groups of checks and fields, so that no match is out of sight.
  const startsOpen = view !== "questions" && (filter.words.length + filter.only.length > 0 || groups.length === 1);
  const fitting = new Map(
    groups.map((group) => [group, drawGroup(group, filter, startsOpen !== wanted.getAll("toggled").includes(nameOf(group.rows[0])))]),
  );
  const groupsIn = (/** @type {string} */ name) => groups.filter((group) => group.dataset.view === name && fitting.get(group)?.length);
  const rowsIn = (/** @type {string} */ name) => groupsIn(name).flatMap((group) => fitting.get(group) ?? []);
  for (const { value, nextElementSibling: output } of views) {
    if (output) output.textContent = `(${value === "questions" ? groupsIn(value).length : rowsIn(value).length})`;
  }
  const [shownGroups, shownRows] = [groupsIn(view), rowsIn(view)];
  for (const group of groups) group.hidden = !shownGroups.includes(group);
  for (const column of filter.columns) {
    const totals = `✓ ${count(shownRows, column, "pass")} · ✗ ${count(shownRows, column, "fail")}`;
    headings[column].lastElementChild?.replaceChildren(view === "payloads" ? "" : totals);
  }
  byId("nothing").hidden = shownGroups.length > 0;
  drawDialog(wanted, shownGroups);
}

/**
 * Shows what stands between backticks as code.
 * @type {(sentence: string) => (Node | string)[]}
 */
const withCode = (sentence) => sentence.split(/`([^`]+)`/).map((part, index) => (index % 2 ? element("code", part) : part));

/**
 * @param {Promised} promise
 * @returns {(Node | string)[]}
 */
function promiseText({ says, source, further_sources: further }) {
  const link = (/** @type {string} */ href) => Object.assign(element("a", href.split("/").filter(Boolean).at(-1) ?? href), { href });
  return [...withCode(says), " See ", ...[source, ...further].flatMap((href, index) => [index ? ", " : "", link(href)]), "."];
}

/**
 * The terms and texts that explain a cell.
 * @param {HTMLTableRowElement} row
 * @param {number} column
 * @returns {[string, (Node | string)[]][]}
 */
function factsOf(row, column) {
  const [cell, heading, entry] = [row.cells[column], headings[column], entryOf(row)];
  const { runtime = "", command } = heading.dataset;
  const [variant, surface] = [nameOf(row).split("@")[1] ?? "default", heading.children[2].textContent];
  const note = cell.querySelector("button")?.dataset.note ?? "";
  const observed = cell.textContent?.replace(/^[✓✗] /, "") ?? "";
  /** @type {[string, (Node | string)[]][]} */
  const facts = [["Runtime", [titleOf(heading)]]];
  const hooks = entry?.events.flatMap((key) => runtimes.get(runtime)?.events[variant]?.[key] ?? []) ?? [];
  if (hooks.length) facts.push(["Hook", withCode(hooks.map((name) => `\`${name}\``).join(", "))]);
  if (entry) facts.push(["What was tried", withCode(`${entry.does} ${entry.looks_at}`)]);
  if (cell.className === "skipped") return [...facts, ["Why it was not tried", withCode(note)]];

  const promises = entry?.promises.filter((promise) => promise.runtime === runtime) ?? [];
  const promise = promises.find(({ only }) => only.includes(variant) || only.includes(surface ?? "")) ?? promises[0];
  if (entry && cell.className === "behaviour") {
    facts.push(["What was promised", ["Nothing, so any release may change this."]], ["What happened", [observed]]);
  } else if (promise) {
    const verdict = cell.className === "pass" ? ", as promised." : `, where the promise means “${timesOrWord(promise.expected)}”.`;
    facts.push(["What was promised", promiseText(promise)], ["What happened", [element("b", observed), verdict]]);
  } else {
    facts.push(["What happened", [element("b", observed), " ", ...withCode(note)]]);
  }
  if (command && entry && notes.scenarios.includes(entry.scenario)) {
    facts.push(["To see it yourself", [element("pre", `${command} --scenario ${entry.scenario} --verbose`)]]);
  }
  return facts;
}

/** @type {(word: string) => string} */
const timesOrWord = (word) => ({ 0: "never fired", 1: "fired once" })[word] ?? (/^\d+$/.test(word) ? `fired ${word} times` : word);

/**
 * @param {URLSearchParams} wanted
 * @param {HTMLTableSectionElement[]} shownGroups
 * @returns {void}
 */
function drawDialog(wanted, shownGroups) {
  const inGroup = shownGroups.filter((group) => [null, nameOf(group.rows[0])].includes(wanted.get("group")));
  const row = inGroup.flatMap(rowsOf).find((each) => nameOf(each) === wanted.get("row"));
  const column = headings.findIndex((heading, index) => index > 0 && titleOf(heading) === wanted.get("column"));
  if (!row || column < 0) return dialog.close();
  byId("name").textContent = nameOf(row);
  byId("facts").replaceChildren(...factsOf(row, column).flatMap(([term, text]) => [element("dt", term), element("dd", ...text)]));
  if (!dialog.open) dialog.showModal();
}

/**
 * Each step is a place to go back to, but typing on is not.
 * @param {URLSearchParams} wanted
 * @param {boolean} [isTypingOn]
 * @returns {void}
 */
function goTo(wanted, isTypingOn = false) {
  history[isTypingOn ? "replaceState" : "pushState"](null, "", `#${wanted}`);
  draw();
}

controls.addEventListener("submit", (event) => event.preventDefault());
controls.addEventListener("input", ({ target }) => {
  const set = inputs.filter((input) => (input.type === "search" ? input.value : input.checked));
  const isTyping = target instanceof HTMLInputElement && target.type === "search";
  goTo(new URLSearchParams(set.map(({ name, value }) => [name, value])), isTyping && state().has("find"));
});

table.addEventListener("click", ({ target }) => {
  const cell = target instanceof Element ? target.closest("td, th") : null;
  const row = cell?.closest("tr");
  const group = row?.closest("tbody");
  if (!(cell instanceof HTMLTableCellElement) || !row || !group) return;
  const [wanted, title] = [state(), nameOf(group.rows[0])];
  if (row.classList.contains("group")) {
    wanted[wanted.has("toggled", title) ? "delete" : "append"]("toggled", title);
  } else if (cell.querySelector("button")) {
    wanted.set("group", title);
    wanted.set("row", nameOf(row));
    wanted.set("column", titleOf(headings[cell.cellIndex]));
  } else {
    return;
  }
  goTo(wanted);
});

// A browser takes a cell under the sticky column or heading for visible, and would not scroll to it.
table.addEventListener("focusin", ({ target }) => {
  if (target instanceof Element && target.closest("td")) target.scrollIntoView({ block: "nearest", inline: "nearest" });
});

dialog.addEventListener("close", () => {
  const wanted = state();
  if (dialog.open || !wanted.has("row")) return;
  for (const key of ["group", "row", "column"]) wanted.delete(key);
  goTo(wanted);
});

window.addEventListener("popstate", draw);
window.addEventListener("pageshow", draw);
draw();
