const IN_REVIEW_FRAME = window.name === "mrg-review";
const NARROW = matchMedia("(max-width: 50rem)");

function identityOf(identity) {
  const labels = { patient_name: "Patient", patient_id: "ID", issuer: "Issuer", birth_date: "Born", study_date: "Study date", accession: "Accession" };
  const known = Object.keys(labels).filter((key) => identity[key]);
  const fields = known.map((key) => make("span", {}, `${labels[key]} `, make("b", {}, identity[key])));
  return make("p", { className: "identity" }, fields.length ? fields : "The images name no patient.");
}

/** One study: its draft, and beside that what the chosen sentence rests on. */
class Study {
  constructor(data) {
    const facts = data.explanation;
    Object.assign(this, { data, choices: choicesOf(facts), basis: make("div", { className: "basis", ariaLive: "polite" }), details: make("div") });
    this.internals = make("details", { className: "internals", ontoggle: () => this.drawInternals() }, make("summary", {}, "Model internals, which are not evidence"), this.details);
    this.panel = make("aside", { ariaLabel: "What the chosen sentence rests on" }, this.basis, this.internals);
    const draft = draftOf(data, (_, number) => this.choose(number, true), true);
    this.rows = [...draft.querySelectorAll("li")];
    draft.onkeydown = (event) => this.step(event);
    const changes = changesOf(facts);
    const reading = make(
      "div",
      { className: "reading" },
      draft,
      !this.choices.length && checklistOf(facts, { word: [], topic: [] }),
      data.reference && [make("h3", {}, "Reference"), make("article", {}, make("p", {}, data.reference))],
      changes && [make("h3", {}, "Against the latest prior report"), changes],
    );
    // The review page has the draft and its warnings beside this frame. A mismatch is about the images, so it stays.
    const warnings = facts.warnings.filter(({ kind }) => !IN_REVIEW_FRAME || kind === "mismatch");
    reading.prepend(...warnings.map(({ kind, text }) => make("p", { className: kind === "mismatch" ? "warning grave" : "warning", role: "alert" }, text)));
    const heading = make("h2", {}, `Machine draft of study ${data.study_id}`);
    this.element = make("section", { className: IN_REVIEW_FRAME ? "study framed" : "study" }, heading, facts.identity && identityOf(facts.identity), reading);
    const states = ({ findings, omitted }) => !omitted && findings.some(({ state }) => state !== "absent");
    const first = [(choice) => states(choice) && isMarked(choice), states].map((test) => this.choices.findIndex(test)).find((number) => number >= 0);
    this.choose(first ?? 0);
    NARROW.addEventListener("change", () => this.choose(this.chosen));
  }

  /** Shows a row of `choicesOf`. On a narrow screen, one that the reader `asked` for opens in place. */
  choose(number, asked = false) {
    const choice = this.choices[number];
    this.chosen = number;
    this.focus = choice ? focusOf(this.data.explanation, choice) : { word: [], topic: [] };
    this.rows.forEach((row, n) => (row.firstChild.ariaPressed = n === number));
    this.basis.replaceChildren(make("div", {}, basisOf(this.data, choice)));
    this.drawInternals();
    if (asked && NARROW.matches) {
      this.rows[number].after(this.panel);
      this.rows[number].scrollIntoView({ block: "start" });
    } else {
      this.element.append(this.panel);
    }
  }

  /** The up and down arrows go from sentence to sentence. */
  step(event) {
    const from = this.rows.indexOf(event.target.parentElement);
    const button = from >= 0 && this.rows[from + { ArrowUp: -1, ArrowDown: 1 }[event.key]]?.firstChild;
    if (!button) return;
    event.preventDefault();
    button.focus();
    button.click();
  }

  drawInternals() {
    const refocus = (focus, name) => {
      this.focus = focus;
      this.drawInternals();
      this.details.querySelector(`[name="${name}"]`).focus({ preventScroll: true });
    };
    this.details.replaceChildren(...make("div", {}, this.internals.open && internalsOf(this.data, this.focus, refocus)).childNodes);
  }
}

const DATA = JSON.parse(document.getElementById("data").textContent);
const studies = DATA.studies.map((data) => new Study(data));
document.getElementById("explained").append(...studies.map(({ element }) => element));

// In the review page's frame, files and Ctrl+Enter are that page's. Left alone, a dropped file opens in a new tab.
if (IN_REVIEW_FRAME) {
  window.onmessage = ({ source, data }) => source === parent && data.sentence in studies[0].choices && studies[0].choose(data.sentence);
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    event.preventDefault();
    parent.postMessage({ files: [...event.dataTransfer.files] }, "*");
  };
  document.addEventListener("keydown", (event) => {
    if (!asksForDraft(event)) return;
    event.stopPropagation();
    parent.postMessage({ draft: true }, "*");
  }, true);
}
