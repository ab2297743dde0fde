let desk = null;

/**
 * All that the page holds of one patient's study: its files, texts, priors, viewer, draft and edits.
 *
 * Nothing moves from one desk to the next. An answer that comes for a closed desk reaches only its detached elements.
 */
class Desk {
  constructor() {
    desk?.close();
    desk = this;
    this.element = make("main", { id: "desk" }, $("desk-parts").content.cloneNode(true));
    $("desk").replaceWith(this.element);
    Object.assign(this, { report: null, drafting: null, fetching: null, viewer: new Viewer(), keys: 0, exported: new Set(), lastExport: null });
    this.form = new StudyForm(this.part("study"), () => this.changed(), (files, prior) => this.intake.add(files, { prior }));
    this.intake = new Intake(this);
    this.element.oninput = ({ target }) => target.type !== "file" && this.keys++;
    this.part("fetch").hidden = !about.pacs;
    this.part("accession").oninput = () => (this.part("fetch-error").textContent = "");
    for (const [id, act] of [["study", () => this.draft()], ["fetch", () => this.fetchStudy()]]) {
      this.part(id).onsubmit = (event) => {
        event.preventDefault();
        act();
      };
    }
    this.part("show-images").onclick = () => this.explain(false);
    this.part("show-why").onclick = () => this.explain(true);
    this.changed();
    this.part(about.pacs ? "accession" : "files").focus();
  }

  part(id) {
    return this.element.querySelector(`#${id}`);
  }

  get isOpen() {
    return desk === this;
  }

  get isBlank() {
    const { form } = this;
    return !this.report && !form.images.length && form.priors.every((prior) => prior.isBlank) && !form.state.texts.some(Boolean);
  }

  close() {
    this.drafting?.abort();
    this.fetching?.abort();
    document.querySelector("dialog")?.close();
  }

  /** The described file by which the page names its patient. */
  get named() {
    const files = [...this.form.images.map((file) => descriptions.get(file)), ...this.intake.patient];
    return files.find(({ shown }) => identityLine(shown)) ?? files[0];
  }

  /** Names what the user has typed and has not exported, or is "". A prior's report counts as exported with its draft. */
  get unsaved() {
    const { form, report, exported } = this;
    const fields = form.fields.filter((field) => typedIn(field) && !exported.has(typedIn(field)));
    const parts = [
      report?.unsaved && "your edits to the draft",
      report?.aside.some((texts) => !exported.has(JSON.stringify(texts))) && "the edits that you could restore",
      ...new Set(fields.map((field) => (field.closest("fieldset") ? "the prior's report" : `the ${(field.name || field.id).replaceAll("_", " ")}`))),
    ].filter(Boolean);
    return parts.length ? `what you typed and have not exported: ${new Intl.ListFormat("en-GB").format(parts)}` : "";
  }

  async mayClose() {
    return !this.unsaved || Boolean(await ask([`Discard ${this.unsaved}?`, naming({ "On the page": this.named })], ["Discard"]));
  }

  changed() {
    if (this.drafting && !same(this.drafting.state.images, this.form.state.images)) this.stopDrafting();
    if (this.drafting) this.drafting.typedMeanwhile = true;
    this.part("error").textContent = "";
    this.viewer.list(this.form.images, this.form.priors.map((prior) => prior.images));
    this.refresh();
  }

  // A draft or an explanation must never pass for that of the images now beside it.
  refresh() {
    const { report } = this;
    report?.refresh();
    if (this.isOpen) this.viewer.mark(report?.boxesOf(report.answer.explanation.sentences) ?? []);
    showFields(this.part("patient"), this.named && !this.isBlank ? identityLine(this.named.shown) : "");
    this.part("status").textContent = this.intake.working ? "Reading…" : this.drafting ? "Drafting…" : "";
    this.part("why-stale").textContent = report?.staleness ?? "";
    this.part("show-why").disabled = !report || report.ofOtherImages;
    if (this.part("show-why").disabled) this.explain(false);
  }

  explain(shown) {
    this.part("why").hidden = !shown;
    this.part("panes").hidden = this.part("tools").hidden = shown;
    this.part("show-why").ariaPressed = shown;
    this.part("show-images").ariaPressed = !shown;
    this.showChoice();
  }

  /** Has the explanation show the chosen row, which is marked for as long as that is in view. */
  showChoice() {
    if (!this.report) return;
    const { element, chosen } = this.report;
    markChoice(element, this.part("why").hidden ? null : chosen);
    this.part("why").querySelector("iframe").contentWindow?.postMessage({ chosen }, "*");
  }

  /** The viewer's Prior pane is half the screen, so files that land there may well be the next study's. */
  drop(files, target) {
    const prior = this.form.priors.find(({ element }) => element.contains(target)) ?? Boolean(target?.closest("#prior, #add-prior"));
    this.intake.add(files, { prior, aimed: !target?.closest("#prior") });
  }

  stopDrafting() {
    this.drafting?.abort();
    this.drafting = null;
  }

  async draft() {
    // A draft that was asked for with files on their way is meant for those, and not for the study that was here before.
    while (this.intake.working && this.isOpen) if (!(await this.intake.working)) return;
    const state = this.form.state;
    if (!this.isOpen || same(this.drafting?.state, state)) return;
    this.stopDrafting();
    const request = (this.drafting = Object.assign(new AbortController(), { state }));
    this.part("error").textContent = "";
    this.refresh();
    try {
      const answer = await (await postForm("api/draft", this.form.formData(), request.signal)).json();
      await questionsAnswered(); // An open question is about the draft that it was asked of.
      if (request.signal.aborted) return;
      const shown = this.report ? this.report.receive(answer, state) : this.adopt(answer, state);
      if (shown && !request.typedMeanwhile) this.report.focus();
      else if (!request.typedMeanwhile) this.part("offer").scrollIntoView({ block: "nearest" });
    } catch (error) {
      if (request.signal.aborted) return;
      this.part("error").textContent = error.message;
      if (error.mismatch && same(state.priors, this.form.state.priors)) this.part("allow").hidden = false;
      this.part("error").scrollIntoView({ block: "nearest" });
    }
    this.drafting = null;
    this.refresh();
  }

  /** Puts a draft and its explanation up. `kept` may hold the `report` that already shows it, or a new one's options. */
  adopt(answer, state, kept = {}) {
    this.report = kept.report ? Object.assign(kept.report, { answer, state }) : new Report(this, answer, state, kept);
    if (!kept.report) this.part("result-place").replaceChildren(this.report.element);
    this.part("why").querySelector("iframe")?.remove();
    // Without allow-same-origin, the frame reaches neither this page nor the token.
    const frame = { name: "mrg-review", title: "Why the draft says what it says", sandbox: "allow-scripts", srcdoc: answer.page };
    this.part("why").append(make("iframe", { ...frame, onload: () => this.showChoice() }));
    this.refresh();
    return this.report;
  }

  /** A fetched study always gets a desk of its own. */
  async fetchStudy() {
    this.fetching?.abort();
    const { signal } = (this.fetching = new AbortController());
    const { keys, intake } = this;
    const [patient, wanted] = [intake.patient, this.part("accession").value.trim()];
    this.part("fetch-error").textContent = "";
    this.part("fetch-status").textContent = "Fetching…";
    const study = await fetchFromArchive(wanted, signal).catch((error) => error);
    await questionsAnswered();
    if (signal.aborted) return;
    this.part("fetch-status").textContent = "";
    if (study instanceof Error) {
      this.part("fetch-error").textContent = study.message;
      intake.claim({ files: [{ name: wanted }] });
      return;
    }
    if (this.unsaved || intake.working || intake.patient !== patient) {
      const question = `Discard ${this.unsaved || "the files that you added meanwhile"}?`;
      const names = naming({ "On the page": this.named, Fetched: study.images[0] });
      if (!(await ask([question, names], ["Discard"], { interrupts: keys !== this.keys }))) return;
    }
    const next = new Desk();
    next.intake.patient = distinct([study, ...study.priors].flatMap(({ images }) => images));
    next.form.fill(study);
    next.draft();
  }
}

/** Resolves to an answer of /api/pacs/study, with each image as a described file. */
async function fetchFromArchive(wanted, signal) {
  const key = /^[012](\.\d+){2,}$/.test(wanted) ? "study_uid" : "accession";
  const study = await (await postJson("api/pacs/study", { [key]: wanted }, signal)).json();
  const file = ({ name, data }) => {
    const text = atob(data);
    const bytes = new Uint8Array(text.length);
    for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
    return new File([bytes], name);
  };
  for (const each of [study, study.to_view, ...study.priors].filter(Boolean)) each.images = await describe(each.images.map(file));
  return study;
}
