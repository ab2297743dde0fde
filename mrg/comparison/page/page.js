// Reports and names reach the page through textContent and text nodes only, so they stay text.
const byId = (id) => document.getElementById(id);
const { systems, studies } = JSON.parse(byId("data").textContent);
const WORD = /(\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{M}\p{N}])+)/u;
const FIELDS = ["score", "subset", "search", "finding"];
let shown = studies;
let position = 0;

function showRanking() {
  for (const panel of document.querySelectorAll("[data-score]")) {
    panel.hidden = panel.dataset.score !== byId("score").value || panel.dataset.subset !== byId("subset").value;
  }
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function marked(draft, reference) {
  const known = new Set(reference.toLowerCase().split(WORD));
  // Splitting at a captured group puts the words at the odd places.
  return draft.split(WORD).map((part, i) => (i % 2 && !known.has(part.toLowerCase()) ? element("mark", part) : part));
}

function errorList(errors) {
  const byKind = new Map();
  for (const [kind, finding] of errors) byKind.set(kind, [...(byKind.get(kind) ?? []), finding]);
  return element("ul", ...[...byKind].map(([kind, findings]) => element("li", `${kind}: ${findings.join(", ")}`)));
}

function showStudy() {
  const study = shown[position];
  byId("position").textContent = study ? `${position + 1} of ${shown.length}` : "No study matches";
  byId("previous").disabled = position === 0;
  byId("next").disabled = position >= shown.length - 1;
  byId("study").textContent = study ? study.id + (study.abnormal ? " (abnormal)" : "") : "";
  byId("indication").textContent = study?.indication ? `Indication: ${study.indication}` : "";
  byId("reference").textContent = study?.reference ?? "";
  const card = (draft, i) =>
    element("article", element("h4", systems[i]), element("p", ...marked(draft, study.reference)), errorList(study.errors[i]));
  byId("drafts").replaceChildren(...(study?.drafts ?? []).map(card));
}

function filter(start = 0) {
  const wanted = byId("search").value.trim().toLowerCase();
  const matches = (study) => [study.id, study.reference, ...study.drafts].some((text) => text.toLowerCase().includes(wanted));
  const finding = byId("finding").value;
  const errs = (study) => !finding || study.errors.flat().some(([, name]) => name === finding);
  shown = studies.filter((study) => (study.abnormal || !byId("only-abnormal").checked) && errs(study) && matches(study));
  position = start < shown.length ? start : 0;
  showStudy();
}

function step(by) {
  const section = byId("studies");
  section.style.minHeight = `${section.offsetHeight}px`; // Never shorter, so that the page does not scroll.
  position += by;
  showStudy();
}

/** Keeps the choices with the page's entry in the history, where Back and a reload find them. */
function remember() {
  const values = FIELDS.map((id) => byId(id).value);
  history.replaceState({ values, abnormal: byId("only-abnormal").checked, position }, "");
}

function restore(state) {
  state?.values.forEach((value, n) => {
    const field = byId(FIELDS[n]);
    // The page may have been written again since, with other scores.
    if (!field.options || [...field.options].some((option) => option.value === value)) field.value = value;
  });
  byId("only-abnormal").checked = state?.abnormal ?? false;
  showRanking();
  filter(state?.position);
}

const remembered = (action) => () => {
  action();
  remember();
};
byId("score").onchange = byId("subset").onchange = remembered(showRanking);
byId("search").oninput = byId("only-abnormal").onchange = byId("finding").onchange = remembered(filter);
for (const link of document.querySelectorAll("[data-finding]")) {
  link.onclick = () => {
    byId("finding").value = link.dataset.finding;
    byId("search").value = "";
    byId("only-abnormal").checked = false;
    filter();
  };
}
byId("previous").onclick = remembered(() => step(-1));
byId("next").onclick = remembered(() => step(1));
window.onhashchange = remember; // Each link of the menu makes an entry of its own.
restore(history.state);
