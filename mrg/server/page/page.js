let desk = null;

/** All that the page holds of one study: its form, its viewer, and its draft with the explanation. */
class Desk {
  constructor() {
    desk?.close();
    desk = this;
    $("desk").replaceChildren($("desk-parts").content.cloneNode(true));
    Object.assign(this, { report: null, drafting: null, fetching: null, viewer: new Viewer() });
    this.form = new StudyForm(() => this.changed(), (files) => this.addImages(files));
    this.sent = this.form.state;
    $("fetch").hidden = !about.pacs;
    for (const [id, act] of [["study", () => this.draft()], ["fetch", () => this.fetchStudy()]]) {
      $(id).onsubmit = (event) => {
        event.preventDefault();
        act();
      };
    }
    $("show-images").onclick = () => this.explain(false);
    $("show-why").onclick = () => this.explain(true);
    this.changed();
    $(about.pacs ? "accession" : "files").focus();
  }

  close() {
    this.drafting?.abort();
    this.fetching?.abort();
  }

  /** Names the user's text of which the page holds the only copy, or is "". */
  get unsaved() {
    if (this.report?.unsaved) return "your edits to the draft, which are not exported";
    const typed = this.form.state.texts.some((text) => text && !this.sent.texts.includes(text));
    return typed ? "the text that you entered, which is in no draft yet" : "";
  }

  async mayClose() {
    return !this.unsaved || Boolean(await ask(`Discard ${this.unsaved}?`, "Discard"));
  }

  changed() {
    if (this.drafting && !same(this.drafting.state.images, this.form.state.images)) this.stopDrafting();
    if (this.drafting) this.drafting.typedMeanwhile = true;
    $("error").textContent = "";
    this.viewer.list(this.form.images, this.form.priorImages);
    this.refresh();
  }

  // A draft or an explanation must never pass for that of the images now beside it.
  refresh() {
    const { report } = this;
    report?.refresh();
    $("status").textContent = this.drafting ? "Drafting…" : "";
    $("why-stale").textContent = report?.staleness ?? "";
    $("show-why").disabled = !report || report.ofOtherImages;
    if ($("show-why").disabled) this.explain(false);
  }

  explain(shown) {
    $("why").hidden = !shown;
    $("panes").hidden = $("tools").hidden = shown;
    $("show-why").ariaPressed = shown;
    $("show-images").ariaPressed = !shown;
  }

  /** Once there is a draft, more images are most often the next patient's, who must not inherit its texts. */
  async addImages(files) {
    if (this.report) {
      const cost = this.unsaved && ` A new study discards ${this.unsaved}.`;
      const answer = await ask(`Do these images belong to the study on the page?${cost}`, "Add to this study", "Start a new study");
      if (!answer) return;
      if (answer === "Start a new study") new Desk();
    }
    desk.form.addFiles(files);
  }

  drop(files, target) {
    const prior = target?.closest("#priors fieldset");
    if (prior) this.form.addFiles(files, prior);
    else if (target?.closest("#prior, #add-prior") && !$("add-prior").disabled) this.form.addPrior(files).querySelector("textarea").focus();
    else this.addImages(files);
  }

  stopDrafting() {
    this.drafting?.abort();
    this.drafting = null;
  }

  async draft() {
    const state = this.form.state;
    if (same(this.drafting?.state, state)) return;
    this.stopDrafting();
    const request = (this.drafting = Object.assign(new AbortController(), { state }));
    $("error").textContent = "";
    this.refresh();
    try {
      const answer = await (await postForm("api/draft", this.form.formData(), request.signal)).json();
      if (request.signal.aborted) return;
      this.sent = state;
      const shown = this.report ? this.report.receive(answer, state) : this.adopt(answer, state);
      if (shown && !request.typedMeanwhile && !isAsking()) this.report.focus();
      else if (!request.typedMeanwhile) $("offer").scrollIntoView({ block: "nearest" });
    } catch (error) {
      if (request.signal.aborted) return;
      $("error").textContent = error.message;
      if (error.mismatch && same(state.priors, this.form.state.priors)) $("allow").hidden = false;
      $("error").scrollIntoView({ block: "nearest" });
    }
    this.drafting = null;
    this.refresh();
  }

  /** Puts a draft and its explanation up. `kept` may hold the `report` that already shows it, or a new one's options. */
  adopt(answer, state, kept = {}) {
    this.report = kept.report ? Object.assign(kept.report, { answer, state }) : new Report(this, answer, state, kept);
    if (!kept.report) $("result-place").replaceChildren(this.report.element);
    $("why").querySelector("iframe")?.remove();
    // Without allow-same-origin, the frame reaches neither this page nor the token.
    $("why").append(make("iframe", { name: "mrg-review", title: "Why the draft says what it says", sandbox: "allow-scripts", srcdoc: answer.page }));
    this.refresh();
    return this.report;
  }

  async fetchStudy() {
    const wanted = $("accession").value.trim();
    this.fetching?.abort();
    const { signal } = (this.fetching = new AbortController());
    $("fetch-error").textContent = "";
    $("fetch-status").textContent = "Fetching…";
    const key = /^[012](\.\d+){2,}$/.test(wanted) ? "study_uid" : "accession";
    const study = await postJson("api/pacs/study", { [key]: wanted }, signal).then((response) => response.json()).catch((error) => error);
    if (signal.aborted) return;
    $("fetch-status").textContent = "";
    if (study instanceof Error) {
      $("fetch-error").textContent = study.message;
    } else if (isAsking()) {
      $("fetch-error").textContent = "The study came while a question was open. Fetch it again.";
    } else if (await this.mayClose()) {
      new Desk().form.fill(study);
      desk.sent = desk.form.state;
      desk.draft();
    }
  }
}

async function start() {
  $("start-error").textContent = "";
  try {
    about = await (await call("api/about")).json();
  } catch (error) {
    $("start-error").textContent = error.status === 401 ? token && "That is not this server's token." : error.message;
    $("token").focus();
    return;
  }
  $("unlock").hidden = true;
  $("clear").hidden = false;
  $("synthetic").hidden = !about.synthetic;
  if (!desk) new Desk();
}

const isReady = () => desk && !isAsking();

$("unlock").onsubmit = (event) => {
  event.preventDefault();
  keepToken($("token").value.trim().replace(/^https?:\S+\?token=/, ""));
  $("token").value = "";
  start();
};
$("clear").onclick = async () => (await desk.mayClose()) && new Desk();
document.onkeydown = (event) => {
  if (!asksForDraft(event) || !isReady()) return;
  event.preventDefault();
  $(event.target === $("accession") && event.target.value.trim() ? "fetch" : "study").requestSubmit();
};

// Left to the browser, a dropped file or link would open, and could take the page's place.
const isTextForField = (event) => !event.dataTransfer.types.includes("Files") && event.target.matches?.("textarea, input[type=text]");
document.ondragover = (event) => {
  if (isTextForField(event)) return;
  event.preventDefault();
  document.body.classList.toggle("dragging", event.dataTransfer.types.includes("Files"));
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  document.body.classList.remove("dragging");
  if (isTextForField(event)) return;
  event.preventDefault();
  if (isReady() && event.dataTransfer.files.length) desk.drop([...event.dataTransfer.files], event.target);
};
window.onmessage = ({ source, data }) => {
  if (!isReady() || !source || source !== $("why").querySelector("iframe")?.contentWindow) return;
  if (data.draft) desk.draft();
  else if (data.files.length) desk.drop(data.files);
};
window.onbeforeunload = (event) => {
  if (desk?.unsaved) event.preventDefault();
};
findToken();
start();
