const givenTexts = new WeakMap();

/** Fills a text area with a text that the user did not type, and so can get again. */
function give(field, text) {
  field.value = text;
  givenTexts.set(field, field.value);
}

/** The text of a text area if the user typed or changed it, or else "". */
const typedIn = (field) => (field.value === givenTexts.get(field) ? "" : field.value.trim());

function onFiles(input, take) {
  input.onchange = () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) take(files);
  };
}

/** The images of the study or of a prior. `seen` describes all that were ever among them. */
class ImageList {
  static rowsMade = 0;

  constructor(element, list, input) {
    Object.assign(this, { element, list, input, fileOf: new WeakMap(), seen: [] });
  }

  get images() {
    return [...this.list.children].map((row) => this.fileOf.get(row));
  }

  get numbers() {
    return [...this.list.children].map((row) => row.dataset.number);
  }

  add(described) {
    this.seen = distinct([...this.seen, ...described]);
    for (const { file } of described) {
      const row = copyOf("file-row");
      this.fileOf.set(row, file);
      row.dataset.number = ++ImageList.rowsMade;
      row.querySelector(".name").textContent = file.name;
      Object.assign(row.querySelector("select"), { ariaLabel: `View of ${file.name}`, hidden: this instanceof Prior });
      Object.assign(row.querySelector("button"), { ariaLabel: `Remove ${file.name}`, title: "Remove" }).onclick = () => {
        row.remove();
        this.filesChanged();
        this.input.focus();
      };
      this.list.append(row);
    }
    this.filesChanged();
  }

  /** Removes the files that pass a test, and returns them. */
  withdraw(test) {
    const rows = [...this.list.children].filter((row) => test(this.fileOf.get(row)));
    for (const row of rows) row.remove();
    if (rows.length) this.filesChanged();
    return rows.map((row) => this.fileOf.get(row));
  }
}

/** An earlier study: its images, its `report`, and the SRs from which that was read. A `foreign` one is another patient's. */
class Prior extends ImageList {
  constructor(form) {
    const element = copyOf("prior-row");
    super(element, element.querySelector("ul"), element.querySelector("input"));
    Object.assign(this, { form, report: element.querySelector("textarea"), reports: [], onlyToView: false, foreign: false });
    onFiles(this.input, (files) => form.chosen(files, this));
    element.querySelector(".remove").onclick = async () => {
      if (typedIn(this.report) && !(await ask("Remove this prior, and the report that you entered for it?", ["Remove"]))) return;
      form.removePrior(this);
    };
  }

  get isBlank() {
    return !this.images.length && !this.report.value.trim();
  }

  filesChanged() {
    this.form.filesChanged();
  }

  setReport(text, reports = []) {
    give(this.report, text);
    Object.assign(this, { reports, seen: distinct([...this.seen, ...reports]) });
    this.element.querySelector(".note").textContent = reports.length ? `Read from ${reports.map(({ name }) => name).join(", ")}.` : "";
    this.filesChanged();
  }

  withdraw(test) {
    const reports = this.reports.map(({ file }) => file).filter(test);
    if (reports.length && !typedIn(this.report)) this.setReport("");
    this.reports = this.reports.filter(({ file }) => !test(file));
    return [...super.withdraw(test), ...reports];
  }
}

/** The form with a study's images, texts and priors. It calls `changed` after every change, and `chosen` with files to add. */
class StudyForm extends ImageList {
  constructor(element, changed, chosen) {
    super(element, element.querySelector("#images"), element.querySelector("#files"));
    Object.assign(this, { changed, chosen, priors: [] });
    const sampled = about.max_images ? `, sampled to at most ${about.max_images} images` : "";
    this.part("reads").textContent = `Views read: ${about.views?.join(", ") ?? "all"}${sampled}.`;
    for (const [n, name] of about.columns.entries()) {
      const label = name.replaceAll("_", " ");
      this.part("columns").append(make("label", { htmlFor: `column-${n}` }, label), make("textarea", { id: `column-${n}`, name }));
    }
    element.oninput = () => changed();
    onFiles(this.input, (files) => chosen(files));
    this.part("add-prior").onclick = () => this.addPrior().input.focus();
  }

  part(id) {
    return this.element.querySelector(`#${id}`);
  }

  // Consent to a mismatch is for the files that were refused, and for no others.
  filesChanged() {
    this.part("allow").hidden = true;
    this.part("allow-mismatch").checked = false;
    this.priors.forEach(({ element }, n) => (element.querySelector("legend").textContent = n ? `Prior ${n + 1}, earlier` : "Prior 1, the latest"));
    this.part("add-prior").disabled = this.priors.length >= about.most_priors;
    this.changed();
  }

  /** Adds an empty prior: last, or in the place of another. */
  addPrior(replaced = null) {
    if (!replaced && this.priors.length >= about.most_priors) throw new Error(`A study takes at most ${about.most_priors} priors.`);
    const prior = new Prior(this);
    if (replaced) replaced.element.replaceWith(prior.element);
    else this.part("priors").append(prior.element);
    this.priors.splice(replaced ? this.priors.indexOf(replaced) : this.priors.length, 1, prior);
    this.filesChanged();
    return prior;
  }

  removePrior(prior) {
    prior.element.remove();
    this.priors = this.priors.filter((other) => other !== prior);
    this.filesChanged();
    this.part("add-prior").focus();
  }

  withdraw(test) {
    return [...super.withdraw(test), ...this.priors.flatMap((prior) => prior.withdraw(test))];
  }

  /** Says why files were refused, in lines of the class `error`, or passed over, in lines of the class `warning`. */
  tell(lines, className) {
    this.part("intake").append(...lines.map((line) => make("p", { className }, line)));
    if (lines.length) this.part("intake").scrollIntoView({ block: "nearest" });
  }

  /** A refusal is about the latest files. What was passed over stays true of the study. */
  forgetRefusals() {
    for (const line of this.part("intake").querySelectorAll(".error")) line.remove();
  }

  /** Fills the empty form with an answer of /api/pacs/study, whose images are described files. */
  fill({ images, indication, priors, to_view, notes }) {
    give(this.part("indication"), indication);
    this.part("notes").append(...notes.map((text) => make("li", {}, text)));
    this.add(images);
    if (to_view && priors.length < about.most_priors) {
      const prior = Object.assign(this.addPrior(), { onlyToView: true });
      prior.report.placeholder = "Shown only. The model reads this study if you paste its report.";
      prior.add(to_view.images);
    }
    for (const { images, report } of priors) {
      const prior = this.addPrior();
      prior.add(images);
      prior.setReport(report);
    }
  }

  get fields() {
    return [...this.element.querySelectorAll("textarea")];
  }

  /** What a draft would be made from, in a form that compares equal once a change is taken back. */
  get state() {
    return {
      images: this.numbers,
      views: [...this.list.querySelectorAll("select")].map((select) => select.value),
      priors: this.priors.map((prior) => prior.numbers).filter((files) => files.length),
      texts: this.fields.map((field) => field.value.trim()).filter((text, n) => text || n <= about.columns.length),
    };
  }

  formData() {
    if (!this.images.length) throw new Error("Add the study's images first.");
    const form = formOf("images", this.images);
    for (const view of this.state.views) form.append("views", view);
    for (const [n, { images, report, onlyToView }] of this.priors.entries()) {
      if ((!images.length || onlyToView) && !report.value.trim()) continue;
      if (!images.length || !report.value.trim()) throw new Error(`Prior ${n + 1} needs ${images.length ? "its report" : "an image"}.`);
      for (const file of images) form.append("prior_images", file);
      form.append("prior_counts", images.length);
      form.append("prior_reports", report.value);
    }
    form.append("indication", this.part("indication").value);
    for (const field of this.part("columns").querySelectorAll("textarea")) form.append("columns", `${field.name}=${field.value}`);
    form.append("page", "true");
    form.append("allow_mismatch", this.part("allow-mismatch").checked);
    return form;
  }
}
