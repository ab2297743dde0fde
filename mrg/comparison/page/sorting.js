// Sorting a table by a click on a heading.

/** For each sorted table's name: its column, and whether that was clicked twice. */
let sorted = {};
const sortable = new Map();

/** A cell's number: the errors or the F1 of a finding, or else the figure or time with which its text begins. */
function numberOf(cell) {
  if ("f1" in cell.dataset) return parseFloat(cell.dataset[byId("measure").value]);
  const text = cell.textContent.replace(/[,<]/g, "");
  const parts = text.match(/^\s*(?:(\d+) days? )?(\d+):(\d\d):(\d\d)/);
  if (parts) return [86400, 3600, 60, 1].reduce((sum, seconds, n) => sum + seconds * (parts[n + 1] ?? 0), 0);
  return parseFloat(text);
}

/** Puts the best score, the worst finding or else the largest number first. Cells without a number stay last. */
function sortTable(name) {
  const { table, rows } = sortable.get(name);
  const { column, turned } = sorted[name] ?? {};
  const headings = [...table.tHead.rows[0].cells];
  if (!headings[column]) return;
  const cells = rows.map((row) => ({ row, number: numberOf(row.cells[column]), text: row.cells[column].textContent }));
  const isText = column === 0 || cells.every(({ number }) => isNaN(number));
  const byF1 = rows.some((row) => "f1" in row.cells[column].dataset) && byId("measure").value === "f1";
  const sign = (isText || byF1 || headings[column].dataset.better === "lower") !== turned ? 1 : -1;
  const byText = (a, b) => sign * a.text.localeCompare(b.text, "en", { numeric: true });
  const byNumber = (a, b) => isNaN(a.number) - isNaN(b.number) || sign * (a.number - b.number) || 0;
  table.tBodies[0].append(...cells.sort(isText ? byText : byNumber).map(({ row }) => row));
  for (const heading of headings) heading.removeAttribute("aria-sort");
  headings[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

function makeSortable(table, name) {
  sortable.set(name, { table, rows: [...table.tBodies[0].rows] });
  [...table.tHead.rows[0].cells].forEach((heading, column) => {
    const onclick = () => {
      sorted[name] = { column, turned: sorted[name]?.column === column && !sorted[name].turned };
      sortTable(name);
      remember();
    };
    if (heading.textContent) heading.append(make("button", { onclick }, [...heading.childNodes]));
  });
  sortTable(name);
}
