// The model's internals, for a researcher who asks: every heat map, words' probabilities, priors and the checklist.

const isWord = (text) => /[\p{L}\p{N}]/u.test(text);

/** A button that puts one word or topic in focus. */
function focusButton(properties, text, kind, number, focus, refocus) {
  const onclick = () => refocus({ ...focus, [kind]: [number] }, `${kind}-${number}`);
  return make("button", { type: "button", name: `${kind}-${number}`, ariaPressed: focus[kind].includes(number), onclick, ...properties }, text);
}

function wordsOf(facts, focus, refocus) {
  const words = facts.words.map(({ text, probability, unsure }, number) => {
    const word = text.trimStart();
    const properties = { className: unsure ? "word unsure" : "word", title: probability === null ? "" : `Probability ${probability.toFixed(2)}` };
    return [text.slice(0, -word.length), focusButton(properties, word, "word", number, focus, refocus)];
  });
  const unsure = facts.words.some((word) => word.unsure) && " Dotted words had a low probability. Often only the wording was open.";
  return words.length > 0 && [make("h4", {}, "Words"), make("article", { className: "words" }, make("p", {}, words)), note("Choose a word for its own attention.", unsure)];
}

const numbersOf = (facts, prior, focus) => shownOf(facts, "study", prior).map((entry) => note(`${entry.caption}: ${valuesOf(entry, focus)[0].toFixed(2)}`));
const textsWeighed = (facts, prior, focus, text) => shownOf(facts, "text", prior).map((entry) => [weighedOf(facts, entry, focus, text), note(entry.caption)]);

function priorsOf(data, focus) {
  const facts = data.explanation;
  const cards = facts.priors.map((prior, number) => {
    const own = data.warnings?.mismatch ? "Given as own history" : "Own history";
    const source = prior.source === "history" ? own : "Similar case of another patient";
    const about = [prior.study_id, prior.time, prior.similarity !== null && `similarity ${prior.similarity.toFixed(3)}`];
    const heading = make("h4", {}, `${number + 1}. ${source} `, make("small", {}, about.filter(Boolean).join(", ")));
    const weighed = prior.report === null ? [note("Hidden.")] : textsWeighed(facts, number, focus, prior.report);
    const text = make("div", {}, heading, numbersOf(facts, number, focus), weighed.length ? weighed : make("p", {}, prior.report));
    return make("article", { className: "prior" }, filmsOf(data, number, shownOf(facts, "image", number), focus), text);
  });
  return cards.length > 0 && [make("h4", {}, "Priors"), cards];
}

/** The classifier's topics, with a column for all that is shown of them. With `refocus`, a topic can be chosen. */
function checklistOf(facts, focus, refocus) {
  const { topics } = facts;
  const cell = (value, share = value) => make("td", { className: "number", style: `--value: ${share}` }, value.toFixed(2));
  const entries = shownOf(facts, "topics").filter((entry) => entry.part !== "absent");
  const columns = entries.map((entry) => {
    const values = valuesOf(entry, focus);
    const shares = entry.per ? sharesOf(facts, entry, focus) : values;
    return [entry.caption, (n) => cell(values[n], shares[n])];
  });
  if (topics[0]?.probability != null && !entries.some((entry) => entry.part === "present")) {
    columns.unshift(["Present", (n) => cell(topics[n].probability)]);
  }
  if (topics[0]?.interpreter != null) columns.push(["Stated in the draft", (n) => cell(topics[n].interpreter)]);
  for (const entry of shownOf(facts, "text").filter((each) => each.per === "topic")) {
    const attended = (row) => entry.words.filter((_, place) => row[place] >= peak(row) / 2 && row[place] > 0.1);
    columns.push([entry.caption, (n) => make("td", {}, attended(entry.values[n]).filter(isWord).join("").trim())]);
  }
  if (!columns.length) return null;
  const interactive = refocus && facts.shown.some((entry) => entry.per === "topic");
  const rows = topics.map(({ name, disagrees }, n) => {
    const heading = make("th", {}, interactive ? focusButton({}, name, "topic", n, focus, refocus) : name, disagrees && " ≠");
    return make("tr", { className: disagrees ? "disagrees" : "" }, heading, columns.map(([, cellOf]) => cellOf(n)));
  });
  const head = make("tr", {}, ["Topic", ...columns.map(([name]) => name)].map((name) => make("th", {}, name)));
  return [
    make("h4", {}, "Checklist"),
    topics.some((topic) => topic.disagrees) && note("≠ The interpreter reads the draft otherwise than the checklist has it."),
    make("div", { className: "scroll" }, make("table", { className: "checklist" }, make("thead", {}, head), make("tbody", {}, rows))),
  ];
}

/** `refocus(focus, name)` draws all this again, and gives the keyboard back to the button of that name. */
function internalsOf(data, focus, refocus) {
  const facts = data.explanation;
  const maps = shownOf(facts, "image");
  const kinds = [...new Map(maps.map((entry) => [entry.name, entry])).values()];
  const topics = focus.topic.map((n) => facts.topics[n].name).join(", ") || "the mean of all";
  return [
    facts.shown.length > 0 && note(make("b", {}, "Attention is not proof."), " It shows what the model read, not that the draft is right or where a finding is."),
    maps.length > 0 && filmsOf(data, null, maps, focus, (entry) => (entry.per === "topic" ? `${entry.caption}: ${topics}` : entry.caption)),
    kinds.map((entry) => note(make("b", {}, `${entry.caption}. `), checkOf(facts, entry))),
    numbersOf(facts, null, focus),
    wordsOf(facts, focus, refocus),
    shownOf(facts, "text").length > 0 && [make("h4", {}, "Indication"), make("article", {}, textsWeighed(facts, null, focus, facts.indication))],
    priorsOf(data, focus),
    checklistOf(facts, focus, refocus),
  ];
}
