// Filters the matrix and explains a cell. The address holds the whole state, and the page is drawn from it.
// Text from snapshots only ever becomes text nodes.

/** @typedef {{runtime: string, only: string[], expected: string, says: string, source: string, further_sources: string[]}} Promised */
/** @typedef {{scenario: string, case: string, does: string, looks_at: string, events: string[], promises: Promised[]}} Entry */
/**
 * @typedef {object} Runtime
 * @property {string} name
 * @property {string | null} vendor
 * @property {Record<string, Record<string, string>>} events
 * @property {Record<string, Record<string, string[][]>>} replies
 * @property {Record<string, unknown>} payloads
 */
/** @typedef {{words: string[], columns: number[], only: string[]}} Filter */

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @type {(tag: string, ...children: (Node | string)[]) => HTMLElement} */
const element = (tag, ...children) => {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
};

/** @type {{entries: Record<string, Entry>, meanings: Record<string, string>, runtimes: Record<string, Runtime>, scenarios: string[]}} */
const notes = JSON.parse(byId("notes").textContent ?? "");
const entries = new Map(Object.entries(notes.entries));
const meanings = new Map(Object.entries(notes.meanings));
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
 * One spelling for `tool_name` and `toolName`.
 * @type {(text: string) => string}
 */
const joined = (text) => text.replace(/[_-]/g, "");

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
    const replies = new Set([...runtimes.values()].flatMap((runtime) => runtime.replies.default?.[entry?.case ?? ""] ?? []).flat());
    const keys = [...replies].flatMap((reply) => reply.match(/"\w+":/g) ?? []);
    searchTexts.set(row, joined(searchable([title, nameOf(row), entry?.does, entry?.looks_at, ...names, ...new Set(keys)].join(" "))));
  }
}

/**
 * A word that names a runtime or its vendor chooses its columns, and the other words choose rows.
 * @param {URLSearchParams} wanted
 * @returns {Filter}
 */
function filterOf(wanted) {
  const ids = new Set(headings.map((heading) => heading.dataset.runtime));
  let text = searchable(wanted.get("find") ?? "");
  for (const [id, { name }] of runtimes) text = text.replaceAll(name.toLowerCase(), id);
  const madeBy = (/** @type {string} */ word) =>
    [...runtimes].filter(([, { vendor }]) => vendor?.toLowerCase().split(" ").includes(word)).map(([id]) => id);
  const words = text.split(/[\s,]+/).filter(Boolean).flatMap((word) => (madeBy(word).length ? madeBy(word) : word));
  const chosen = [...wanted.getAll("runtime"), ...words.filter((word) => ids.has(word))];
  const isChosen = (/** @type {number} */ column) => chosen.length === 0 || chosen.includes(headings[column].dataset.runtime ?? "");
  const columns = [...headings.keys()].slice(1).filter(isChosen);
  return { words: words.filter((word) => !ids.has(word)).map(joined), columns, only: wanted.getAll("only") };
}

/** @type {(cell: HTMLTableCellElement) => boolean} */
const hasResult = (cell) => cell.className !== "skipped" && cell.textContent !== "";

const checkRows = new Map(groups.filter((group) => group.dataset.view === "checks").flatMap(rowsOf).map((row) => [nameOf(row), row]));

/**
 * What a column has in a row. One that lacks the row's variant has what it has in the plain row.
 * @param {HTMLTableRowElement} row
 * @param {number} column
 * @returns {HTMLTableCellElement}
 */
function cellToCompare(row, column) {
  const plain = row.cells[column].className === "absent" && entryOf(row) ? checkRows.get(nameOf(row).split("@")[0]) : undefined;
  return (plain ?? row).cells[column];
}

/**
 * Whether the builds differ, each by its first surface that has a result. To lack a feature or a field is to differ.
 * @param {HTMLTableRowElement} row
 * @param {number[]} columns
 * @returns {boolean}
 */
function differs(row, columns) {
  const builds = [...Map.groupBy(columns, (column) => titleOf(headings[column]).split(" ", 2).join(" ")).values()];
  // A single build has only its surfaces to compare.
  const sides = builds.length > 1 ? builds : columns.map((column) => [column]);
  const results = sides.map((own) => own.map((column) => cellToCompare(row, column)).find(hasResult)?.textContent ?? "");
  return new Set(results.map((text) => (entryOf(row) ? text.replace(/^[✓✗] /, "") : text))).size > 1;
}

/**
 * @param {HTMLTableRowElement} row
 * @param {Filter} filter
 * @returns {boolean}
 */
function fits(row, { words, columns, only }) {
  const results = columns.map((column) => row.cells[column]).filter(hasResult);
  return (
    results.length > 0 &&
    words.every((word) => searchTexts.get(row)?.includes(word)) &&
    (!only.includes("differences") || differs(row, columns)) &&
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
      [cell.className, cell.textContent] = tally(rowsOf(group), column);
    }
  }
  return fitting;
}

/**
 * The row that the address names.
 * @param {URLSearchParams} wanted
 * @param {string} view
 * @returns {HTMLTableRowElement | undefined}
 */
function subjectOf(wanted, view) {
  const named = groups.filter((group) => group.dataset.view === view && [null, nameOf(group.rows[0])].includes(wanted.get("group")));
  return named.flatMap(rowsOf).find((row) => nameOf(row) === wanted.get("row"));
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
  const subject = subjectOf(wanted, view);
  const isOpen = (/** @type {HTMLTableSectionElement} */ group) =>
    group === subject?.parentElement || startsOpen !== wanted.getAll("toggled").includes(nameOf(group.rows[0]));
  const fitting = new Map(groups.map((group) => [group, drawGroup(group, filter, isOpen(group))]));
  const groupsIn = (/** @type {string} */ name) => groups.filter((group) => group.dataset.view === name && fitting.get(group)?.length);
  const rowsIn = (/** @type {string} */ name) => groupsIn(name).flatMap((group) => fitting.get(group) ?? []);
  for (const { value, nextElementSibling: output } of views) {
    if (output) output.textContent = `(${value === "questions" ? groupsIn(value).length : rowsIn(value).length})`;
  }
  const shownGroups = groupsIn(view);
  for (const group of groups) group.hidden = !shownGroups.includes(group);
  byId("nothing").hidden = shownGroups.length > 0;
  drawDialog(wanted, subject);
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

/** @type {(className: string, text: string) => HTMLElement} */
const copyable = (className, text) => Object.assign(element("pre", text), { className });

/**
 * A line of a reply, with the name of its stream outside the text to copy.
 * @type {(line: string) => (Node | string)[]}
 */
const toCopy = (line) => {
  const [, stream, text] = line.match(/^(std(?:out|err)): (.*)/s) ?? [];
  return stream ? [`On ${stream}:`, copyable("reply", text)] : [copyable("reply", line)];
};

/** @type {(word: string) => (Node | string)[]} */
const inPlainWords = (word) => [element("b", word), meanings.has(word) ? `: ${meanings.get(word)}` : ""];

/**
 * Each other result in the row, with the runtimes that have it.
 * @param {HTMLTableRowElement} row
 * @param {number} column
 * @returns {HTMLElement[]}
 */
function elsewhere(row, column) {
  const wordIn = (/** @type {number} */ other) => row.cells[other].textContent?.replace(/^[✓✗] /, "") ?? "";
  const others = [...headings.keys()].slice(1).filter((other) => hasResult(row.cells[other]) && wordIn(other) !== wordIn(column));
  const named = (/** @type {number} */ other) =>
    headings[other].dataset.runtime === headings[column].dataset.runtime ? titleOf(headings[other]) : headings[other].dataset.runtime;
  return [...Map.groupBy(others, wordIn)].map(([word, all]) => element("div", element("b", word), ` on ${[...new Set(all.map(named))].join(", ")}`));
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
  const replies = runtimes.get(runtime)?.replies[variant]?.[entry?.case ?? ""] ?? [];
  for (const [key, ...reply] of replies) facts.push([`${runtimes.get(runtime)?.events[variant]?.[key]} answers`, reply.flatMap(toCopy)]);

  const promises = entry?.promises.filter((promise) => promise.runtime === runtime) ?? [];
  const promise = promises.find(({ only }) => only.includes(variant) || only.includes(surface ?? "")) ?? promises[0];
  if (entry && cell.className === "behaviour") {
    facts.push(["What was promised", ["Nothing, so any release may change this."]], ["What happened", inPlainWords(observed)]);
  } else if (promise) {
    const verdict = cell.className === "pass" ? ", as promised." : ".";
    facts.push(["What was promised", promiseText(promise)], ["What happened", [...inPlainWords(observed), verdict]]);
    if (cell.className === "fail") facts.push(["What should have", inPlainWords(timesOrWord(promise.expected))]);
  } else {
    facts.push(["What happened", [element("b", observed), " ", ...withCode(note)]]);
  }
  const others = elsewhere(row, column);
  if (others.length) facts.push(["Elsewhere", others]);
  const payloadKey = replies[0]?.[0] ?? entry?.events[0] ?? "";
  const payload = hooks.length && variant === "default" ? runtimes.get(runtime)?.payloads[payloadKey] : undefined;
  if (payload) facts.push([`A payload of ${runtimes.get(runtime)?.events.default[payloadKey]}`, [copyable("payload", JSON.stringify(payload, null, 2))]]);
  if (command && entry && notes.scenarios.includes(entry.scenario)) {
    facts.push(["To see it yourself", [copyable("command", `${command} --scenario ${entry.scenario} --verbose`)]]);
  }
  return facts;
}

/** @type {(word: string) => string} */
const timesOrWord = (word) => ({ 0: "never fired", 1: "fired once" })[word] ?? (/^\d+$/.test(word) ? `fired ${word} times` : word);

/**
 * @param {URLSearchParams} wanted
 * @param {HTMLTableRowElement | undefined} row
 * @returns {void}
 */
function drawDialog(wanted, row) {
  const column = headings.findIndex((heading, index) => index > 0 && titleOf(heading) === wanted.get("column"));
  row?.cells[Math.max(column, 0)].scrollIntoView({ block: "nearest", inline: "nearest" });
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
  if (dialog.open || !wanted.has("column")) return;
  // The group that a link has opened stays open.
  if (wanted.has("group") && !wanted.has("toggled") && !wanted.has("find") && !wanted.has("only")) wanted.append("toggled", wanted.get("group") ?? "");
  for (const key of ["group", "row", "column"]) wanted.delete(key);
  goTo(wanted);
});

window.addEventListener("popstate", draw);
window.addEventListener("pageshow", draw);
draw();
