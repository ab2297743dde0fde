// A draft under review. Its texts are {report}, or {findings, impression}.
const FIELD_NAMES = { report: "Report", findings: "Findings", impression: "Impression" };
const STACKED = matchMedia("(width <= 60rem)");
const whose = (answer) => identityLine(answer.explanation.identity) || `${answer.study_id}: the images name no patient.`;

function textsOf({ report, sections }) {
  const texts = about.sections ? { findings: sections.findings ?? report, impression: sections.impression ?? "" } : { report };
  return Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, text.replace(/\r\n?/g, "\n")])); // As a text area holds it.
}

/** Whether edits of one draft may go on with another. They may not if they could hold another patient's words unmarked. */
const editsCarry = (from, to) => !from.handover.copied && (!from.warnings?.mismatch || Boolean(to.warnings?.mismatch));

/** Tells of a failure whose draft has gone from the page, above the desk, until the user dismisses it. */
function showLateFailure(text) {
  const line = make("p", { className: "error" }, text, " ", make("button", { className: "quiet", onclick: () => line.remove() }, "Dismiss"));
  $("late").append(line);
}

/**
 * `answer` is the server's, for the form's `state`. The user's text is never replaced, unless they ask for that.
 * `aside` lists the edits that they can restore, latest first.
 */
class Report {
  constructor(desk, answer, state, { texts = textsOf(answer), aside = [] } = {}) {
    Object.assign(this, { desk, answer, state, aside, original: textsOf(answer), exported: null, element: copyOf("result-parts") });
    const { warnings } = answer.explanation;
    showFields(this.part("identity"), whose(answer));
    this.part("mismatch").textContent = answer.warnings?.mismatch ?? "";
    this.part("copied").hidden = !answer.handover.copied;
    this.part("warnings").append(...warnings.filter(({ kind }) => kind !== "mismatch").map(({ text }) => make("li", {}, text)));
    const changes = changesOf(answer.explanation);
    const compared = changes && [make("h3", {}, "Machine draft against the latest prior"), changes];
    this.part("about-draft").append(make("div", {}, draftOf(answer, (number, sentence) => this.choose(number, sentence)), compared));
    this.chosen = firstChoice(answer.explanation);

    const dicom = answer.handover.images.every((image) => image.dicom);
    const notes = ["Every export is marked as a machine draft.", !dicom && "An SR needs DICOM images.", about.review_log && "The server logs it, with its images."];
    this.part("export-note").textContent = notes.filter(Boolean).join(" ");
    for (const button of this.element.querySelectorAll("[data-form]")) {
      button.disabled = button.dataset.form === "sr" && !dicom;
      button.onclick = () => this.send((body) => this.download(button.dataset.form, body));
    }
    Object.assign(this.part("store"), { hidden: !about.pacs, disabled: !dicom, onclick: () => this.send((body) => this.store(body)) });
    this.part("editor").oninput = () => this.changed();
    this.part("revert").onclick = () => this.revert();
    this.part("restore").onclick = () => this.restore();
    this.texts = texts;
  }

  part(id) {
    return this.element.querySelector(`#${id}`);
  }

  get fields() {
    return [...this.part("editor").querySelectorAll("textarea")];
  }

  get texts() {
    return Object.fromEntries(this.fields.map((field) => [field.id, field.value]));
  }

  set texts(texts) {
    const fields = Object.entries(texts).flatMap(([id, value]) => [
      id !== "report" && make("label", { htmlFor: id }, FIELD_NAMES[id]),
      make("textarea", { id, value, ariaLabel: FIELD_NAMES[id], autocomplete: "off", placeholder: this.answer.withheld ? `Write the ${id} here.` : "" }),
    ]);
    this.part("editor").replaceChildren(...fields.filter(Boolean));
    this.changed();
  }

  changed() {
    this.part("export-error").textContent = "";
    this.refresh();
  }

  get edited() {
    return !same(this.texts, this.original);
  }

  /** Whether the edits on show are not the last text that went out, which an archive would go on showing. */
  get unsaved() {
    return this.edited && !same(this.texts, this.desk.lastExport);
  }

  /** The edits on show, if there are any, and then those that were set aside. */
  get edits() {
    return this.edited ? [this.texts, ...this.aside.filter((texts) => !same(texts, this.texts))] : this.aside;
  }

  get ofOtherImages() {
    return !same(this.state.images, this.desk.form.state.images);
  }

  /** The boxes of these sentences' findings, each once and with its file. The server numbers files of one name: "1/a.png". */
  boxesOf(sentences) {
    const findings = this.ofOtherImages ? [] : sentences.flatMap(({ findings }) => findings.filter(({ box }) => box));
    return [...Map.groupBy(findings, ({ name }) => name).values()].flatMap(([{ label, box }]) => {
      const [name, number] = box.image.split("/").reverse();
      const files = this.desk.form.images.filter((file) => file.name === name);
      const file = files[number ?? (files.length === 1 ? 0 : -1)];
      return file ? { ...box, label, file, frame: (box.frame ?? 1) - 1 } : [];
    });
  }

  /** Why the draft no longer fits the form, or "". */
  get staleness() {
    if (this.ofOtherImages) return "This draft is not of the images that are listed now. Draft again.";
    return same(this.state, this.desk.form.state) ? "" : "The texts, views or priors have changed since this draft. Its exports state those that it was made from.";
  }

  refresh() {
    this.part("edited").hidden = this.part("revert").hidden = !this.edited;
    this.part("restore").hidden = !this.aside.length;
    this.part("redrafting").hidden = !this.desk.drafting;
    for (const button of this.element.querySelectorAll(".draft .sentence")) {
      const gone = !this.fields.some(({ value }) => value.includes(button.textContent.trim()));
      Object.assign(button, { disabled: gone, title: gone ? "No longer in your text" : "Show what it rests on" }).classList.toggle("gone", gone);
    }
    this.part("stale").textContent = this.staleness;
    this.element.classList.toggle("foreign", this.ofOtherImages);
    if (!same(this.texts, this.exported)) this.part("export-status").textContent = "";
    if (this.offered && !same(this.offered.images, this.desk.form.state.images)) this.withdraw();
  }

  focus() {
    this.fields[0].focus({ preventScroll: true });
    this.element.scrollIntoView({ block: "start" });
  }

  /** Opens what a row of `choicesOf` rests on, beside the text. A click on a `sentence` also selects it there. */
  choose(number, sentence) {
    this.chosen = number;
    const [box] = this.boxesOf(this.answer.explanation.sentences.slice(number, number + 1));
    if (box) this.desk.viewer.goTo(box);
    if (!this.ofOtherImages) this.desk.explain(true);
    if (STACKED.matches) return this.desk.part("why").scrollIntoView({ block: "start" });
    const field = sentence && this.fields.find(({ value }) => value.includes(sentence));
    if (!field) return;
    field.focus();
    field.setSelectionRange(field.value.indexOf(sentence), field.value.indexOf(sentence) + sentence.length);
  }

  async revert() {
    if (!(await ask("Undo your edits, and go back to the machine's draft? You can restore them afterwards.", ["Undo my edits"]))) return;
    this.aside = this.edits;
    this.texts = this.original;
    this.focus();
  }

  /** Edits that were made meanwhile go last in line, so that pressing again comes round to each. */
  restore() {
    const [restored, ...others] = this.aside;
    this.aside = this.edited && !same(this.texts, restored) ? [...others, this.texts] : others;
    this.texts = restored;
    this.focus();
  }

  /** Takes a newer draft. If that would cost edits, it is only offered. Returns whether it is now on show. */
  receive(answer, state) {
    const carry = editsCarry(this.answer, answer);
    this.withdraw();
    if (same(answer.handover, this.answer.handover)) {
      this.desk.adopt(answer, state, { report: this });
    } else if (carry ? this.edited : this.edits.length) {
      this.offer(answer, state, carry);
      return false;
    } else {
      this.desk.adopt(answer, state, { aside: this.aside });
    }
    return true;
  }

  offer(answer, state, carry) {
    this.offered = state;
    this.part("offer-identity").textContent = whose(answer) === whose(this.answer) ? "" : `It is of other images. ${whose(answer)}`;
    this.part("offer-text").textContent = answer.report || "It is withheld, or empty.";
    const adopt = (kept) => this.desk.adopt(answer, state, kept).focus();
    this.part("take").onclick = async () => {
      if (carry) adopt({ aside: this.edits });
      else if (await ask("Discard your edits? They are of a draft that may hold another patient's words, so they cannot be kept.", ["Discard"])) adopt();
    };
    Object.assign(this.part("keep"), { hidden: !carry, onclick: () => adopt({ texts: this.texts, aside: this.aside }) });
    this.part("offer").hidden = false;
  }

  withdraw() {
    this.offered = null;
    this.part("offer").hidden = true;
    this.part("offer-identity").textContent = this.part("offer-text").textContent = "";
  }

  /** `deliver` takes a request's body, and resolves to what the user is told. */
  async send(deliver) {
    if (this.ofOtherImages && !(await ask(`This draft is not of the images that are listed now. It will be filed under: ${whose(this.answer)}`, ["Continue"]))) return;
    const { texts, state, desk } = this;
    this.part("export-status").textContent = this.part("export-error").textContent = "";
    try {
      this.part("export-status").textContent = await deliver({ handover: this.answer.handover, ...("report" in texts ? texts : { sections: texts }) });
      this.exported = desk.lastExport = texts;
      for (const text of [JSON.stringify(texts), ...state.texts]) desk.exported.add(text);
      this.refresh();
    } catch (error) {
      if (this.element.isConnected) this.part("export-error").textContent = error.message;
      else showLateFailure(`The draft that you exported last did not go out. ${error.message}`);
    }
  }

  async download(form, body) {
    const response = await postJson("api/export", { form, ...body });
    const href = URL.createObjectURL(await response.blob());
    const [, download] = response.headers.get("Content-Disposition").match(/filename="(.+)"/);
    make("a", { href, download }).click();
    URL.revokeObjectURL(href);
    return `Exported as ${download}`;
  }

  async store(body) {
    this.part("store").disabled = true;
    try {
      const { stored } = await (await postJson("api/pacs/store", body)).json();
      return stored ? "Stored in the PACS as an unverified SR." : "The PACS already has this text.";
    } finally {
      this.part("store").disabled = false;
    }
  }
}
