// Filters the matrix and explains a cell. Text from snapshots only ever goes through textContent.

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

/** @returns {void} */
function filter() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  let shown = 0;
  for (const group of table.tBodies) {
    const [heading, ...rows] = group.rows;
    for (const row of rows) {
      const name = `${heading.textContent} ${row.cells[0].textContent}`.toLowerCase();
      row.hidden =
        !words.every((word) => name.includes(word)) ||
        (byId("differences").checked && !row.classList.contains("differs")) ||
        (byId("failures").checked && !row.querySelector(".fail"));
      shown += Number(!row.hidden);
    }
    group.hidden = rows.every((row) => row.hidden);
  }
  byId("count").value = `${shown} rows`;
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
  byId("about").textContent = row.dataset.about ?? "";
  byId("where").textContent = `${[...column.children].slice(0, 3).map((part) => part.textContent).join(" ")}.`;
  byId("result").textContent = `${MEANINGS[cell.className]} ${observed} ${button.dataset.note}`;
  byId("command").textContent = column.dataset.command && scenario ? `${column.dataset.command} --scenario ${scenario} --verbose` : "";
  document.querySelector("dialog")?.showModal();
}

document.querySelector(".controls")?.addEventListener("input", filter);
table.addEventListener("click", ({ target }) => target instanceof HTMLButtonElement && explain(target));
filter();
