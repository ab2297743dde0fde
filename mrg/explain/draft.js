// What both the explanation and the review page show of a draft.

/** A probability in percent. No estimate is certain, so it never reads 0 or 100. */
const percent = (probability) => `${Math.min(99, Math.max(1, Math.round(100 * probability)))}%`;
const isMarked = ({ marks, findings = [] }) => Object.keys(marks).length > 0 || findings.some(isMarked);
const marksOf = ({ marks }) => Object.entries(marks).map(([kind, words]) => make("strong", { className: `mark ${kind}` }, words));
const levelOf = (probability) => typeof probability === "number" && make("b", { className: "level" }, percent(probability));

function findingOf(finding) {
  const className = `finding ${finding.state}${isMarked(finding) ? " marked" : ""}`;
  return make("span", { className }, finding.box && make("span", { title: "It has a box on the image", ariaLabel: "boxed:" }, "▣ "), finding.label, " ", levelOf(finding.probability), marksOf(finding));
}

/** The rows that a reader can choose: the sentences, and then each likely finding that is left out. */
function choicesOf({ sentences, omitted }) {
  return [...sentences, ...omitted.map((finding) => ({ text: finding.label, omitted: true, words: [], marks: {}, findings: [finding] }))];
}

/** The row to begin with: a stated finding that is marked, or else any that is stated. */
function firstChoice({ sentences }) {
  const states = ({ findings }) => findings.some(({ state }) => state !== "absent");
  return [(row) => states(row) && isMarked(row), states].map((test) => sentences.findIndex(test)).find((number) => number >= 0) ?? 0;
}

const choiceButtons = (element) => [...element.querySelectorAll(".draft li > button")];
const markChoice = (element, number) => choiceButtons(element).forEach((button, n) => (button.ariaPressed = n === number));

/** The up and down arrows go from row to row. */
function stepChoice(event) {
  const buttons = choiceButtons(event.currentTarget).filter((button) => !button.disabled);
  const from = buttons.indexOf(event.target);
  const button = from >= 0 && buttons[from + { ArrowUp: -1, ArrowDown: 1 }[event.key]];
  if (!button) return;
  event.preventDefault();
  button.focus();
  button.onclick();
}

/** A draft, sentence by sentence. `choose` is given the number of a row of `choicesOf`, and a pressed sentence's text. */
function draftOf({ confidence, withheld, explanation }, choose) {
  const choices = choicesOf(explanation);
  const rowOf = (choice, number) => {
    const { findings, omitted } = choice;
    const text = choice.text.trim();
    const onclick = (event) => choose(number, event && !omitted && text);
    const button = make("button", { type: "button", className: text && !omitted ? "sentence" : "", onclick }, text || "The draft as a whole");
    const own = (!findings.length || Object.keys(choice.marks).length > 0) && [levelOf(choice.confidence), marksOf(choice)].flat().filter(Boolean);
    const beside = omitted
      ? make("span", { className: "finding" }, levelOf(findings[0].probability), marksOf(findings[0]))
      : [findings.map(findingOf), own?.length > 0 && make("span", { className: `finding absent${isMarked(choice) ? " marked" : ""}` }, findings.length ? "all of it " : "wording ", own)];
    const opens = choice.section === "impression" && choices[number - 1]?.section !== "impression";
    return make("li", { className: isMarked(choice) ? "marked" : "" }, opens && make("h4", {}, "Impression"), button, make("span", { className: "beside" }, beside));
  };
  const rows = choices.map(rowOf);
  const leftOut = rows.splice(explanation.sentences.length);
  const alsoLikely = leftOut.length > 0 && make("small", {}, `Possibly missed: ${leftOut.length} finding${leftOut.length > 1 ? "s" : ""}, listed below.`);
  const rated = typeof confidence === "number";
  return make(
    "div",
    { className: "draft", onkeydown: stepChoice },
    rated && make("p", { className: "overall" }, withheld ? "Withheld for low confidence. " : "", "Chance that no finding is wrong or missed: ", levelOf(confidence), alsoLikely),
    rows.length > 0 && make("ol", {}, rows),
    leftOut.length > 0 && [make("h4", {}, "Possibly missed"), make("ul", { className: "omitted" }, leftOut)],
    rows.length > 0 &&
      note(rated ? "Each figure is the estimated chance that a radiologist's report would agree, on any side, size and change too. A confident draft can still be wrong." : "This model does not know how likely its findings are to be right."),
  );
}

/** What the draft and the patient's latest report say of each finding that either states. Null without such a report. */
function changesOf({ finding_changes: changes }) {
  if (!changes) return null;
  const kinds = { unmentioned: "Not followed up", new: "Draft only", differs: "Differs", gone: "Now denied", kept: "In both" };
  const said = (words) => make("td", { className: words ? "" : "silent" }, words || "not mentioned");
  const rows = changes.map(({ change, prior, draft }) => make("tr", { className: change }, make("th", {}, kinds[change]), said(prior), said(draft)));
  const head = make("tr", {}, make("td"), make("th", {}, "Prior report"), make("th", {}, "Draft"));
  return make("div", { className: "changes" }, rows.length ? make("table", {}, make("thead", {}, head), make("tbody", {}, rows)) : note("No abnormal finding was read in either."));
}
