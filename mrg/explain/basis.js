// What a chosen sentence rests on, and how far to trust it, in a radiologist's words.

const LEAST_TESTED = 5;

/** The numbers of the classifier's topics that are this finding, alone or with a detail, as in "nodule: left". */
const topicsOf = (facts, name) => facts.topics.flatMap((topic, n) => (topic.name.toLowerCase().split(": ")[0] === name ? [n] : []));

/** A choice's words, and the topics of the findings that it states, or else of those that it denies. */
function focusOf(facts, choice) {
  const stated = choice.findings.filter(({ state }) => state !== "absent");
  const names = new Set((stated.length ? stated : choice.findings).map(({ name }) => name));
  return { word: choice.words, topic: facts.topics.flatMap(({ name }, n) => (names.has(name.toLowerCase()) ? [n] : [])), stated: stated.length > 0 };
}

/** A list in small print, whose lines break between its items. */
const remarksOf = (items) => items.length > 0 && make("small", {}, items.map((item, n) => [n > 0 && " ", make("span", {}, item, n < items.length - 1 && ",")]));

/** How the drafts of the test studies did on a finding. */
function testOf({ findings, studies }, { name, state }) {
  const { cases = 0, missed = 0, invented = 0, wrong_side: side, wrong_size: size, wrong_change: change } = findings[name] ?? {};
  const errors = [invented && `${invented} false positive${invented > 1 ? "s" : ""}`, side && `${side} on the wrong side`, size && `${size} of the wrong size`, change && `${change} with the wrong change`].filter(Boolean);
  const found = cases ? `found ${cases - missed} of ${cases}` : `no case in ${studies} studies`;
  return [found, cases > 0 && cases < LEAST_TESTED && " (too few to tell)", state !== "absent" && remarksOf(errors)];
}

/** The classifier's probability of a finding, and of each side and any other detail that the label names. */
function classifierOf(facts, { name, label, state }) {
  const topics = topicsOf(facts, name).map((n) => facts.topics[n]).filter(({ probability }) => probability !== null);
  const detailOf = (topic) => topic.name.split(": ")[1];
  const bears = (detail) => detail && (` ${label.replace(/[(),]/g, "")} `.includes(` ${detail} `) || (state !== "absent" && ["left", "right"].includes(detail)));
  const whole = topics.find((topic) => !detailOf(topic));
  const details = topics.filter((topic) => bears(detailOf(topic))).map((topic) => `${detailOf(topic)} ${percent(topic.probability)}`);
  return (whole || details.length > 0) && [whole && `${percent(whole.probability)} present`, remarksOf(details)];
}

function findingsTable(facts, findings) {
  const columns = [
    ["Chance it is right", ({ probability }) => levelOf(probability)],
    ["In testing", (finding) => facts.tested && testOf(facts.tested, finding)],
    ["Classifier", (finding) => classifierOf(facts, finding)],
  ].filter(([, cellOf]) => findings.some(cellOf));
  const cells = (finding) => columns.map(([name, cellOf]) => make("td", { title: name }, cellOf(finding) || "–"));
  const rows = findings.map((finding) => make("tr", {}, make("th", {}, finding.label, marksOf(finding)), cells(finding)));
  const head = make("tr", {}, ["Finding", ...columns.map(([name]) => name)].map((name) => make("th", {}, name)));
  return make("table", { className: "trust" }, make("thead", {}, head), make("tbody", {}, rows));
}

/** Says what the run's test found of a kind of map. */
function checkOf(facts, entry) {
  const check = facts.tested?.maps[entry.name];
  if (!check) return "It has not been tested.";
  const result = `In testing it peaked on the reported side in ${check.hits} of ${check.cases} studies, and in ${check.control} when given other studies' images.`;
  return check.above_chance ? `${result} Nothing finer than the side was tested.` : `${result} That is not clearly better than chance.`;
}

/** The study's images. A map is drawn only for a stated finding, and only if it beat chance in the run's test. */
function imagesOf(data, focus) {
  const facts = data.explanation;
  const maps = shownOf(facts, "image").filter((entry) => facts.volume || !entry.view);
  const proven = maps.filter((entry) => facts.tested?.maps[entry.name]?.above_chance);
  const hitRate = ({ name }) => facts.tested.maps[name].hits / facts.tested.maps[name].cases;
  const height = (entry) => (facts.volume ? Math.max(...valuesOf(entry, focus).map(Math.abs)) : 0);
  const best = focus.stated && proven.filter(({ per }) => !per || focus[per].length).sort((a, b) => hitRate(b) - hitRate(a) || height(b) - height(a))[0];
  // Of a volume, only the slice on which the map peaks.
  const images = data.images.filter(({ view }) => !(facts.volume && best) || view === (best.view ?? view));
  const films = filmsOf({ ...data, images }, null, best ? [best] : [], focus, () => null);
  if (!films) return null;
  // On a colour image, such as a Doppler scan, a heat map would pass for part of the picture.
  const colour = data.images.some((image) => image.colour);
  films.classList.toggle("plain", colour);
  const toggle = make("input", { type: "checkbox", checked: !colour, onchange: () => films.classList.toggle("plain") });
  return [
    films,
    best && note(make("label", {}, toggle, " Where the model looked for this."), " ", checkOf(facts, best)),
    maps.length > 0 && !proven.length && note("No heat map is shown, as none has passed a test against chance."),
    facts.distance === null && note("This model cannot tell whether the image is like those that it learnt from."),
  ];
}

/** The images on which these findings have a box, with the boxes. Null if there is none. */
function boxesOf({ images, explanation }, findings) {
  const figures = images.flatMap(({ boxed, url }) => {
    const own = findings.filter(({ box }) => boxed && box?.image === boxed.image && box.frame === boxed.frame);
    const drawn = ({ label, box: { left, top, right, bottom } }) => {
      const inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
      return make("span", { className: `box${top < 0.1 ? " high" : ""}${left > 0.5 ? " far" : ""}`, style: `inset: ${inset}` }, own.length > 1 && make("span", {}, label));
    };
    if (!own.length) return [];
    const picture = make("div", {}, make("img", { src: url, alt: `The image, with a box round: ${own.map(({ label }) => label).join("; ")}` }), own.map(drawn));
    return make("figure", { className: "film boxed" }, picture, make("figcaption", {}, boxed.image, boxed.frame && `, frame ${boxed.frame}`));
  });
  if (!figures.length) return null;
  const checks = [...new Set(findings.filter(({ box }) => box).map(({ name }) => name))].map((name) => {
    const { hits, cases } = explanation.box_checks[name];
    return cases ? ` On held-out studies, it hit the ${name} in ${hits} of ${cases} cases.` : ` It was not tested for ${name}.`;
  });
  return [make("div", { className: "films" }, figures), note("A box is where the finding would be, and is no sign that it is there.", checks)];
}

/** `choice` is a row of `choicesOf`, and is missing if the draft has none. */
function basisOf(data, choice = { words: [], findings: [], marks: {} }) {
  const facts = data.explanation;
  const { findings, confidence, omitted, text } = choice;
  const focus = focusOf(facts, choice);
  const prior = facts.priors.find(({ source }) => source === "history");
  const spans = prior?.findings.filter(({ name }) => findings.some((finding) => finding.name === name)).map(({ span }) => span);
  const priorTitle = [data.warnings?.mismatch ? "Report given as the prior" : "Prior report", prior?.time].filter(Boolean).join(", ");
  const silent = findings.length > 0 && spans?.length === 0 && [" ", make("small", {}, "does not mention it")];
  const card = (className, title, words) => make("article", { className }, make("h4", {}, title), make("p", {}, words));
  const texts = [facts.indication && card("indication", ["Indication ", !facts.reads_indication && make("small", {}, "not read by this model")], facts.indication), prior && card("prior-report", [priorTitle, silent], marked(prior.report, spans))];
  return [
    text && make("h3", {}, omitted ? `Not in the draft: ${text}` : `“${text.trim()}”`, marksOf(choice)),
    findings.length > 0 && findingsTable(facts, findings),
    text && !findings.length && note("No finding was read in this sentence.", typeof confidence === "number" && ` The chance that a radiologist's report has much the same words is ${percent(confidence)}.`),
    make("div", { className: "sources" }, make("div", {}, boxesOf(data, findings) ?? imagesOf(data, focus)), texts.some(Boolean) && make("div", {}, texts)),
  ];
}
