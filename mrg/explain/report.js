// Choosing a finding in a run's table shows the studies in which it is wrong.

const ERROR_NAMES = { missed: "Missed", invented: "Invented", "wrong-side": "Wrong side", "wrong-size": "Wrong size", "wrong-change": "Wrong change" };

function caseOf({ study_id, draft, reference, stated, likely }) {
  const textOf = (title, { text, spans, labels }, ...remarks) => {
    const read = [labels.length ? `read as ${labels.join("; ")}` : "does not mention it", ...remarks].filter(Boolean).join(" · ");
    return make("div", {}, make("h4", {}, title, " ", make("small", {}, read)), make("p", {}, marked(text, spans)));
  };
  const remarks = [stated !== null && percent(stated), likely && (stated === null ? "listed as likely" : "other side listed as likely")];
  return make("article", { className: "case" }, textOf("Draft", draft, ...remarks), textOf("Reference", reference), make("small", {}, `Study ${study_id}`));
}

/** A button for each kind of error, and the cases of the one that is pressed: at first, the commonest. */
function casesOf(byError) {
  const errors = Object.keys(ERROR_NAMES).filter((error) => byError[error]);
  if (!errors.length) return note("No study has it wrong.");
  const list = make("div");
  const show = (error) => {
    const { cases, total } = byError[error];
    buttons.forEach((button) => (button.ariaPressed = button.value === error));
    list.replaceChildren(...cases.map(caseOf), note(`${cases.length} of ${total} shown.`));
  };
  const buttons = errors.map((value) => make("button", { type: "button", value, onclick: () => show(value) }, `${ERROR_NAMES[value]}: ${byError[value].total}`));
  show(errors.reduce((commonest, error) => (byError[error].total > byError[commonest].total ? error : commonest)));
  return make("div", {}, make("div", { className: "controls" }, buttons), list);
}

for (const finding of document.querySelectorAll("[data-finding]")) {
  const [row, opened] = finding.rows;
  let cases;
  row.onclick = () => {
    cases ??= opened.querySelector(".cases").appendChild(casesOf(DATA.cases[finding.dataset.finding]));
    opened.hidden = !opened.hidden;
    row.querySelector("button").ariaExpanded = !opened.hidden;
    if (!opened.hidden) finding.scrollIntoView({ block: "nearest" });
  };
}
