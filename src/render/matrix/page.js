// Filters the matrix and explains a cell. Text from snapshots only ever becomes text nodes.

/** @type {(id: string) => HTMLInputElement} */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const table = /** @type {HTMLTableElement} */ (document.querySelector("table"));

/** @type {Record<string, string>} */
const MEANINGS = {
  pass: "As promised:",
  fail: "Not as promised:",
  behaviour: "Not promised, so it may change with any release:",
  skipped: "Not tried:",
};

/** @type {(group: HTMLTableSectionElement) => HTMLButtonElement} */
const switchOf = (group) => /** @type {HTMLButtonElement} */ (group.querySelector("button"));

/** @returns {void} */
function draw() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  let matches = 0;
  for (const group of table.tBodies) {
    const [, ...rows] = group.rows;
    const { textContent: title, ariaExpanded } = switchOf(group);
    const wanted = new Set(
      rows.filter(
        (row) =>
          words.every((word) => `${title} ${row.cells[0].textContent}`.toLowerCase().includes(word)) &&
          (!byId("differences").checked || row.classList.contains("differs")) &&
          (!byId("failures").checked || row.querySelector(".fail")),
      ),
    );
    for (const row of rows) row.hidden = ariaExpanded !== "true" || !wanted.has(row);
    group.hidden = wanted.size === 0;
    matches += wanted.size;
  }
  byId("count").value = `${matches} rows`;
}

/**
 * A filter opens every group, so that no match is out of sight.
 * @returns {void}
 */
function filter() {
  const narrowed = byId("filter").value.trim() !== "" || byId("differences").checked || byId("failures").checked;
  for (const group of table.tBodies) switchOf(group).ariaExpanded = String(narrowed);
  draw();
}

/**
 * Shows a sentence with what stands between its backticks as code.
 * @param {string} id
 * @param {string} sentence
 * @returns {void}
 */
function show(id, sentence) {
  const parts = sentence.split(/`([^`]+)`/);
  const code = (/** @type {string} */ textContent) => Object.assign(document.createElement("code"), { textContent });
  byId(id).replaceChildren(...parts.map((part, index) => (index % 2 ? code(part) : part)));
}

/**
 * @param {HTMLButtonElement} button
 * @returns {void}
 */
function explain(button) {
  const cell = /** @type {HTMLTableCellElement} */ (button.parentElement);
  const row = /** @type {HTMLTableRowElement} */ (cell.parentElement);
  const column = table.rows[0].cells[cell.cellIndex];
  const scenario = row.parentElement?.dataset.scenario;
  const observed = cell.className === "skipped" ? "" : `${button.textContent}.`;
  byId("name").textContent = row.cells[0].textContent;
  show("about", row.dataset.about ?? "");
  byId("where").textContent = `${[...column.children].slice(0, 3).map((part) => part.textContent).join(" ")}.`;
  show("result", `${MEANINGS[cell.className]} ${observed} ${button.dataset.note}`);
  byId("command").textContent = column.dataset.command && scenario ? `${column.dataset.command} --scenario ${scenario} --verbose` : "";
  document.querySelector("dialog")?.showModal();
}

document.querySelector(".controls")?.addEventListener("input", filter);
table.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  const heading = target.closest(".group")?.querySelector("button");
  if (heading) {
    heading.ariaExpanded = String(heading.ariaExpanded !== "true");
    draw();
  } else if (target instanceof HTMLButtonElement) {
    explain(target);
  }
});
draw();
