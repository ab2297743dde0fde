// The controls: what each one draws again, and keeping their choices for Back and a reload.
const fields = [...document.querySelectorAll("select, input")];
const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);
let loading = 0;

/** Keeps the choices with the page's entry in the history, where Back and a reload find them. */
function remember() {
  const values = Object.fromEntries(fields.map((field) => [field.id, valueOf(field)]));
  if (!loading) history.replaceState({ values, sorted, position, top: scrollY }, "");
}

/** Makes an update that opens the packs that it needs, and then draws, unless a later call has overtaken it. */
function updater(needed, draw) {
  let latest = 0;
  return async (...words) => {
    const call = ++latest;
    document.body.ariaBusy = ++loading > 0;
    const packs = await Promise.all(needed().map(unpack));
    if (call === latest) draw(packs, ...words);
    document.body.ariaBusy = --loading > 0;
    remember();
  };
}

const updateRanking = updater(
  () => [data.rankings[byId("score").selectedIndex]],
  ([rankings]) => {
    const [score, subset] = [byId("score").selectedOptions[0], byId("subset").selectedIndex];
    byId("subgroup-score").value = score.value;
    showRanking(rankings[subset], score, data.subsets[subset]);
    showSubgroups(rankings, score);
  },
);

const chosenPair = () => [byId("first").selectedIndex, byId("second").selectedIndex];
const systemsInView = () => [...new Set([...chosenPair(), ...(byId("every").checked ? data.systems.keys() : [])])];
const updateStudies = updater(
  () => [data.studies, ...systemsInView().map((system) => data.drafts[system])],
  ([shared, ...packs], start = 0) => {
    studies = shared;
    shown = systemsInView().map((system, n) => ({ name: data.systems[system], ...packs[n] }));
    byId("where").disabled = !byId("finding").value;
    filterStudies(start);
  },
);

const showRecipes = () => byId("recipes").replaceChildren(...recipeDifference(chosenPair()));

async function restore(state) {
  for (const field of fields) {
    const value = state?.values?.[field.id] ?? valueOf(field);
    // The page may have been written again since, with other scores or systems.
    if (field.type === "checkbox") field.checked = value;
    else if (!field.options || [...field.options].some((option) => option.value === value)) field.value = value;
  }
  sorted = state?.sorted ?? {};
  document.querySelectorAll("table").forEach(makeSortable);
  showRecipes();
  await Promise.all([updateRanking(), updateStudies(state?.position)]);
  // The browser has scrolled already, but the page has grown since.
  if (state) scrollTo(0, state.top);
  else byId(location.hash.slice(1))?.scrollIntoView();
}

byId("score").onchange = byId("subset").onchange = () => updateRanking();
byId("subgroup-score").onchange = ({ target }) => {
  byId("score").value = target.value;
  updateRanking();
};
byId("measure").onchange = () => {
  for (const name of sortable.keys()) sortTable(name);
  remember();
};
byId("first").onchange = byId("second").onchange = () => {
  showRecipes();
  updateStudies();
};
for (const field of byId("filters").querySelectorAll("select, [type=checkbox]")) field.onchange = () => updateStudies();
byId("search").oninput = () => updateStudies();
for (const link of document.querySelectorAll("[data-finding]")) {
  link.onclick = () => {
    for (const field of document.querySelectorAll(".group, #search")) field.value = "";
    byId("finding").value = link.dataset.finding;
    byId("where").value = "wrong";
    byId("only-abnormal").checked = false;
    byId("every").checked = true;
    updateStudies();
  };
}
for (const [id, by] of [["previous", -1], ["next", 1]]) {
  byId(id).onclick = () => {
    if (loading) return;
    step(by);
    remember();
  };
}
window.onhashchange = window.onscrollend = remember; // Each link of the menu makes an entry of its own.
restore(history.state);
