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
    const draft = draftOf(data, (number) => this.choose(number, true));
    this.rows = [...draft.querySelectorAll("li")];
    const changes = changesOf(facts);
    const reading = make(
      "div",
      { className: "reading" },
      draft,
      (!this.choices.length || (!data.report && !data.withheld)) && checklistOf(facts, { word: [], topic: [] }),
      data.reference && [make("h3", {}, "Reference"), make("article", {}, make("p", {}, data.reference))],
      changes && [make("h3", {}, "Against the latest prior report"), changes],
    );
    // The review page has the draft and its warnings beside this frame. A mismatch is about the images, so it stays.
    const warnings = facts.warnings.filter(({ kind }) => !IN_REVIEW_FRAME || kind === "mismatch");
    reading.prepend(...warnings.map(({ kind, text }) => make("p", { className: kind === "mismatch" ? "warning grave" : "warning", role: "alert" }, text)));
    const heading = make("h2", {}, `Machine draft of study ${data.study_id}`);
    this.element = make("section", { className: IN_REVIEW_FRAME ? "study framed" : "study" }, heading, facts.identity && identityOf(facts.identity), reading);
    this.choose(firstChoice(facts));
    NARROW.addEventListener("change", () => this.choose(this.chosen));
  }

  /** Shows a row of `choicesOf`. On a narrow screen, one that the reader `asked` for opens in place. */
  choose(number, asked = false) {
    const choice = this.choices[number];
    this.chosen = number;
    this.focus = choice ? focusOf(this.data.explanation, choice) : { word: [], topic: [] };
    markChoice(this.element, number);
    this.basis.replaceChildren(make("div", {}, basisOf(this.data, choice)));
    this.drawInternals();
    if (asked && NARROW.matches) {
      this.rows[number].after(this.panel);
      this.rows[number].scrollIntoView({ block: "start" });
    } else {
      this.element.append(this.panel);
    }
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
  window.onmessage = ({ source, data }) => source === parent && data.chosen !== studies[0].chosen && studies[0].choose(data.chosen);
  document.ondragover = (event) => event.preventDefault();
  // A browser may let only this frame's process read a dropped file, so its bytes are sent. The page reports one that has none.
  const copied = (file) => file.arrayBuffer().then((bytes) => new File([bytes], file.name), () => file);
  document.ondrop = async (event) => {
    event.preventDefault();
    parent.postMessage({ files: await Promise.all([...event.dataTransfer.files].map(copied)) }, "*");
  };
  document.addEventListener("keydown", (event) => {
    if (!asksForDraft(event)) return;
    event.stopPropagation();
    parent.postMessage({ draft: true }, "*");
  }, true);
}
