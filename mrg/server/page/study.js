/** The form with a study's images, texts and priors. It calls `changed` after every change. */
class StudyForm {
  constructor(changed, chosen) {
    Object.assign(this, { changed, fileOf: new WeakMap(), added: 0 });
    const sampled = about.max_images ? `, sampled to at most ${about.max_images} images` : "";
    $("reads").textContent = `Views read: ${about.views?.join(", ") ?? "all"}${sampled}.`;
    for (const [n, name] of about.columns.entries()) {
      $("columns").append(make("label", { htmlFor: `column-${n}` }, name.replaceAll("_", " ")), make("textarea", { id: `column-${n}`, name }));
    }
    $("study").oninput = () => changed();
    this.onFiles($("files"), chosen);
    $("add-prior").onclick = () => this.addPrior().querySelector("input").focus();
  }

  onFiles(input, take) {
    input.onchange = () => {
      const files = [...input.files];
      input.value = "";
      if (files.length) take(files);
    };
  }

  // Consent to a mismatch is for the files that were refused, and for no others.
  filesChanged() {
    $("allow").hidden = true;
    $("allow-mismatch").checked = false;
    [...$("priors").children].forEach((row, n) => (row.querySelector("legend").textContent = n ? `Prior ${n + 1}, earlier` : "Prior 1, the latest"));
    $("add-prior").disabled = $("priors").children.length >= about.most_priors;
    this.changed();
  }

  addFiles(files, prior = null) {
    for (const file of files) {
      const row = copyOf("file-row");
      this.fileOf.set(row, file);
      row.dataset.number = ++this.added;
      row.querySelector(".name").textContent = file.name;
      Object.assign(row.querySelector("select"), { ariaLabel: `View of ${file.name}`, hidden: Boolean(prior) });
      Object.assign(row.querySelector("button"), { ariaLabel: `Remove ${file.name}`, title: "Remove" }).onclick = () => {
        row.remove();
        this.filesChanged();
        (prior?.querySelector("input") ?? $("files")).focus();
      };
      (prior?.querySelector("ul") ?? $("images")).append(row);
    }
    this.filesChanged();
  }

  addPrior(files = [], report = "") {
    const row = copyOf("prior-row");
    row.querySelector("textarea").value = report;
    this.onFiles(row.querySelector("input"), (chosen) => this.addFiles(chosen, row));
    row.querySelector(".remove").onclick = async () => {
      const text = row.querySelector("textarea").value;
      if (text.trim() && text !== report && !(await ask("Remove this prior, and the report that you entered for it?", "Remove"))) return;
      row.remove();
      this.filesChanged();
      $("add-prior").focus();
    };
    $("priors").append(row);
    this.addFiles(files, row);
    return row;
  }

  /** Fills the empty form with an answer of /api/pacs/study. */
  fill({ images, indication, priors, to_view, notes }) {
    const file = ({ name, data }) => {
      const text = atob(data);
      const bytes = new Uint8Array(text.length);
      for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
      return new File([bytes], name);
    };
    $("indication").value = indication;
    $("notes").append(...notes.map((text) => make("li", {}, text)));
    this.addFiles(images.map(file));
    if (to_view && priors.length < about.most_priors) {
      const row = this.addPrior(to_view.images.map(file));
      row.dataset.toView = true;
      row.querySelector("textarea").placeholder = "Shown only. The model reads this study if you paste its report.";
    }
    for (const prior of priors) this.addPrior(prior.images.map(file), prior.report);
  }

  files(within) {
    return [...within.querySelectorAll("li")].map((row) => this.fileOf.get(row));
  }

  get images() {
    return this.files($("images"));
  }

  get priorImages() {
    return [...$("priors").children].map((row) => this.files(row));
  }

  /** What a draft would be made from, in a form that compares equal once a change is taken back. */
  get state() {
    const numbers = (within) => [...within.querySelectorAll("li")].map((row) => row.dataset.number);
    return {
      images: numbers($("images")),
      views: [...$("images").querySelectorAll("select")].map((select) => select.value),
      priors: [...$("priors").children].map(numbers).filter((files) => files.length),
      texts: [...$("study").querySelectorAll("textarea")].map((field) => field.value.trim()).filter((text, n) => text || n <= about.columns.length),
    };
  }

  formData() {
    const form = new FormData();
    if (!this.images.length) throw new Error("Add the study's images first.");
    for (const file of this.images) form.append("images", file);
    for (const view of this.state.views) form.append("views", view);
    for (const [n, row] of [...$("priors").children].entries()) {
      const [files, report] = [this.files(row), row.querySelector("textarea").value];
      if ((!files.length || row.dataset.toView) && !report.trim()) continue;
      if (!files.length || !report.trim()) throw new Error(`Prior ${n + 1} needs ${files.length ? "its report" : "an image"}.`);
      for (const file of files) form.append("prior_images", file);
      form.append("prior_counts", files.length);
      form.append("prior_reports", report);
    }
    form.append("indication", $("indication").value);
    for (const field of $("columns").querySelectorAll("textarea")) form.append("columns", `${field.name}=${field.value}`);
    form.append("page", "true");
    form.append("allow_mismatch", $("allow-mismatch").checked);
    return form;
  }
}
