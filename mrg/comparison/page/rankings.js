// The chart, the paired differences, the verdicts and the table of subgroups, for the chosen score.

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat());
  return element;
}
const upright = (kind, x, y1 = "0", y2 = "100%") => svg("line", { class: kind, x1: `${x}%`, x2: `${x}%`, y1, y2 });
const dot = (kind, x, r) => svg("circle", { class: kind, cx: `${x}%`, cy: "50%", r });
const placed = (row, place) => [make("small", {}, place + 1), row.name];
const warning = (text) => make("p", { className: "note warning" }, text);
/** Splits "0.5 (0.4, 0.6)" into the value and its interval. */
const figures = (text) => text.split(/ (?=\()/);

function table(className, headings, rows) {
  const head = make("thead", {}, make("tr", {}, headings));
  const body = make("tbody", {}, rows.map((cells) => make("tr", {}, cells)));
  return make("div", { className: "scroll" }, make("table", { className }, head, body));
}

function forest({ rows, ticks, constant }, better) {
  const drawn = ({ text, score: [value, low, high], seeds, shuffled }) =>
    svg(
      "svg",
      { role: "img", "aria-label": text },
      ticks.map(([x]) => upright("grid", x)),
      constant ? upright("constant", constant.at) : [],
      svg("line", { class: "interval", x1: `${low}%`, x2: `${high}%`, y1: "50%", y2: "50%" }),
      seeds.map((x) => upright("seed", x, "22%", "78%")),
      shuffled.map((x) => dot("shuffled", x, 7)),
      dot("value", value, 5),
    );
  return make(
    "div",
    { className: "forest" },
    rows.map((row, place) => [
      make("span", { className: "name" }, placed(row, place)),
      drawn(row),
      make("span", { className: "figure" }, row.text),
    ]),
    make("span", {}),
    svg("svg", { "aria-hidden": true }, ticks.map(([x, text]) => svg("text", { x: `${x}%`, y: 16 }, text))),
    make("span", { className: "figure note" }, `${better} is better`),
  );
}

function legend({ rows, constant }) {
  const entry = (className, words) => make("span", {}, make("i", { className }), words);
  return make(
    "p",
    { className: "legend" },
    entry("dot", "score, with its 95% interval"),
    rows.some((row) => row.seeds.length) && entry("tick", "one seed"),
    rows.some((row) => row.shuffled.length) && entry("ring", "its drafts shuffled among the studies"),
    entry("tick constant", `one constant report: ${constant ? figures(constant.text)[0] : "unavailable"}`),
  );
}

function differences({ rows, matrix }) {
  const cell = ([text, p, outcome]) => make("td", { className: outcome, title: text }, figures(text)[0], make("small", {}, `p ${p}`));
  return table(
    "matrix",
    [make("th", {}, "Row minus column"), rows.map((row, place) => make("th", { title: row.name }, place + 1))],
    rows.map((row, place) => [make("th", {}, placed(row, place)), matrix[place].map((pair) => (pair ? cell(pair) : make("td", {})))]),
  );
}

function verdictList(verdicts) {
  if (!verdicts.length) return [make("dt", {}, "Overall"), make("dd", {}, "The system beats its controls.")];
  return verdicts.flatMap(({ system, text }, n) => [
    ...(system === verdicts[n - 1]?.system ? [] : [make("dt", {}, system ?? "Overall")]),
    make("dd", {}, text),
  ]);
}

/** Draws one score on one subset. `score` is its option in the menu. */
function showRanking(ranking, score, subset) {
  const unavailable = make("p", {}, "Unavailable: these studies are too few, or this score is undefined on them.");
  byId("definition").textContent = subset.definition;
  for (const place of document.querySelectorAll(".few")) place.textContent = subset.warning && `${subset.words}: ${subset.warning}`;
  for (const place of document.querySelectorAll(".score")) place.textContent = score.value;
  byId("chart").replaceChildren(...(ranking.rows.length ? [forest(ranking, score.dataset.better), legend(ranking)] : [unavailable]));
  byId("differences").hidden = ranking.rows.length < 2;
  byId("matrix").replaceChildren(differences(ranking));
  byId("judged").textContent = subset.name === "all" ? "" : `, ${subset.words}`;
  byId("verdict-list").replaceChildren(...verdictList(ranking.verdicts));
}

/** Tabulates one score of each system in each subset. */
function showSubgroups(rankings, score) {
  const heading = ({ words, studies, warning }) => {
    const cell = make("th", { title: warning }, words, warning && " *", make("small", {}, `${studies} ${studies === 1 ? "study" : "studies"}`));
    cell.dataset.better = score.dataset.better;
    return cell;
  };
  const cell = (found, className) => {
    const [value, interval] = found ? figures(found.text) : ["-"];
    return make("td", { className }, value, " ", make("small", {}, interval));
  };
  const ofSystem = (name, { rows }) => {
    const row = rows.find((row) => row.name === name);
    return cell(row, row && rows.length > 1 && figures(row.text)[0] === figures(rows[0].text)[0] ? "best" : "");
  };
  const rows = data.systems.map((name) => [make("th", {}, name), rankings.map((ranking) => ofSystem(name, ranking))]);
  rows.push([make("th", {}, "(one constant report)"), rankings.map(({ constant }) => cell(constant, ""))]);
  const made = table("matrix", [make("th", {}, "System"), data.subsets.map(heading)], rows);
  const warnings = data.subsets.filter((subset) => subset.warning).map((subset) => warning(`* ${subset.words}: ${subset.warning}`));
  byId("subgroup-table").replaceChildren(made, ...warnings);
  makeSortable(made.firstChild, "subgroups");
}
