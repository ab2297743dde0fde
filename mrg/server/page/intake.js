// The one way by which files reach the page. intake.py says what they are and whose, so the page compares no header.
const NEW_STUDY = "Start a new study";
const FILES_AT_ONCE = 200;
const descriptions = new WeakMap();
const undescribed = (file) => ({ name: file.name, identity: {}, shown: {} });

/** Resolves to the server's description of each file, with the `file` itself. */
async function describe(files) {
  const waiting = files.filter((file) => !descriptions.has(file));
  while (waiting.length) {
    let bytes = 0;
    // Half the limit leaves room for the form's own bytes.
    const over = waiting.findIndex(({ size }, n) => ((bytes += size) > about.upload_bytes / 2 && n) || n === FILES_AT_ONCE);
    const batch = waiting.splice(0, over < 0 ? waiting.length : over);
    const answers = await (await postForm("page/files", formOf("files", batch))).json();
    batch.forEach((file, n) => descriptions.set(file, { ...answers[n], file }));
  }
  return files.map((file) => descriptions.get(file));
}

/** One described file for each identity, as a series has hundreds that are alike. */
const distinct = (files) => [...new Map(files.toReversed().map((file) => [JSON.stringify(file.identity), file])).values()].toReversed();

/** Resolves to the server's relation of two lists of described files, with the pair that shows it, or to {} if one is empty. */
async function relate(held, added, one_visit) {
  [held, added] = [held, added].map(distinct);
  if (!held.length || !added.length) return {};
  const named = (files) => files.map(({ name, identity }) => ({ name, identity }));
  const relation = await (await postJson("page/relation", { held: named(held), added: named(added), one_visit })).json();
  return { ...relation, held: held[relation.held], added: added[relation.added] };
}

/**
 * Takes files onto one desk, in the order in which they came.
 *
 * A text belongs to the files that were ever beside it, whether or not they have been removed since. So the desk keeps
 * those of its `patient`, and the study and each prior keep those that they have `seen`.
 */
class Intake {
  constructor(desk) {
    Object.assign(this, { desk, form: desk.form, patient: [], rejected: new Map(), waiting: [], working: null });
  }

  /** `prior` is a Prior, or true for whichever fits. `aimed` is false where a slip may have sent a study's files there. */
  add(files, { prior = null, aimed = true } = {}) {
    this.waiting.push({ files, prior, aimed, keys: this.desk.keys });
    this.working ??= this.work();
    this.desk.refresh();
  }

  /** Resolves to whether this desk took every arrival. */
  async work() {
    await null; // So that `working` is set before it is cleared.
    this.form.forgetRefusals();
    let tookAll = true;
    while (this.waiting.length && this.desk.isOpen) {
      const arrival = this.waiting.shift();
      // Nothing would be lost, and the browser's undo could bring deleted text back.
      if (this.patient.length && this.desk.isBlank) return this.startAfresh(arrival.files, Boolean(arrival.prior));
      try {
        if (!(await this.receive(arrival))) tookAll = false;
      } catch (error) {
        tookAll = false;
        if (this.desk.isOpen) this.form.tell([`Not added. ${error.message}`], "error");
      }
      if (this.desk.isOpen) this.claim(arrival);
    }
    this.working = null;
    if (this.desk.isOpen) this.desk.refresh();
    return tookAll;
  }

  /** What is typed where files were refused, or a study was not found, may be meant for those, so they count as seen there. */
  claim({ files, prior }) {
    const offered = distinct(files.map((file) => descriptions.get(file) ?? undescribed(file)));
    if (prior instanceof Prior && !prior.seen.length) prior.seen = offered;
    if (this.patient.length) return;
    this.patient = offered;
    if (!prior) this.form.seen = offered;
  }

  startAfresh(files, asPrior) {
    const { intake } = new Desk();
    intake.add(files, { prior: asPrior });
    for (const { files, prior, aimed } of this.waiting) intake.add(files, { prior: Boolean(prior), aimed });
  }

  /** Resolves to how described files stand to the study's images that are listed now. */
  relateToListed(files) {
    return relate(this.form.images.map((file) => descriptions.get(file)), files, true);
  }

  /** Resolves to whether the files were taken or passed over. */
  async receive(arrival) {
    const all = await describe(arrival.files);
    if (!arrival.aimed) {
      // Images of this study, or of a later one, can be no prior.
      const { kind, later } = await this.relateToListed(all.filter((file) => file.kind === "image"));
      if (kind === "same study" || later) arrival.prior = null;
    }
    for (const { rejects } of all) Object.entries(rejects).forEach(([uid, reason]) => this.rejected.set(uid, reason));
    const reasons = { report: !arrival.prior && "a report, not an image", other: "no image or report" };
    const reason = (file) => this.rejected.get(file.instance_uid) ?? (Object.keys(file.rejects).length ? "a rejection note" : reasons[file.kind]);
    const wanted = all.filter((file) => !reason(file));
    const mixed = await relate(wanted, wanted, true);
    if (mixed.kind === "other patient") {
      const names = [mixed.held, mixed.added].map(({ shown }) => identityLine(shown)).join("\n");
      throw new Error(`${mixed.finding} Add one patient's files at a time.\n${names}`);
    }
    if (wanted.length && !(await (arrival.prior ? this.toPrior(wanted, arrival) : this.toStudy(wanted, arrival)))) return false;
    if (!this.desk.isOpen) return false;
    const withdrawn = this.form.withdraw((file) => this.rejected.has(descriptions.get(file).instance_uid));
    const passed = Map.groupBy([...all.filter(reason), ...withdrawn.map((file) => descriptions.get(file))], reason);
    const named = (files) => (files.length > 3 ? `${files.length} files` : files.map(({ name }) => name).join(", "));
    this.form.tell([...passed].map(([why, files]) => `Passed over ${named(files)}: ${why}.`), "warning");
    return true;
  }

  /** Resolves to whether the files were taken. */
  async toStudy(files, arrival) {
    const [toPatient, toStudy] = await Promise.all([relate(this.patient, files, false), relate(this.form.seen, files, true)]);
    const relation = toPatient.kind === "other patient" || !toStudy.kind ? toPatient : toStudy;
    const question = {
      "other patient": "These images are of another patient.",
      unknown: "Are these images of the study on the page? The files do not say.",
      "other study": toStudy.kind && "These images are of another study of this patient.",
    }[relation.kind];
    await questionsAnswered();
    if (!this.desk.isOpen) return false;
    if (question) {
      const answers = relation.kind === "other patient" ? [NEW_STUDY] : ["Add to this study", NEW_STUDY];
      const answer = await this.ask(question, relation, answers, NEW_STUDY, arrival);
      if (answer === NEW_STUDY) this.startAfresh(arrival.files, false);
      if (answer !== "Add to this study") return false;
    }
    this.patient = distinct([...this.patient, ...files]);
    this.form.add(files);
    return true;
  }

  /** The prior for files that were dropped on none: that of their study or, for a report, the one on view. */
  async fittingPrior(files, { aimed }) {
    for (const prior of this.form.priors) {
      if ((await relate(prior.seen, files, true)).kind === "same study") return prior;
    }
    const onView = this.form.priors.find(({ images }) => images.includes(this.desk.viewer.prior.file));
    return !aimed && files.every(({ kind }) => kind === "report") ? onView : null;
  }

  /** Resolves to whether the files were taken. */
  async toPrior(files, arrival) {
    const [images, reports] = ["image", "report"].map((wanted) => files.filter(({ kind }) => kind === wanted));
    let prior = this.form.priors.includes(arrival.prior) ? arrival.prior : await this.fittingPrior(files, arrival);
    const [toPatient, toPrior] = await Promise.all([relate(this.patient, files, false), relate(prior?.seen ?? [], files, true)]);
    const foreign = toPatient.kind === "other patient";
    if (foreign && !images.length) {
      throw new Error(`That is another patient's report.\nOn the page: ${identityLine(toPatient.held.shown)}\nThe report: ${identityLine(toPatient.added.shown)}`);
    }
    const doubtful = Boolean(toPrior.kind) && toPrior.kind !== "same study";
    const occupied = doubtful && !prior.isBlank;
    await questionsAnswered();
    if (!this.desk.isOpen) return false;

    let answer = "Use as a prior";
    const unknown = toPatient.kind === "unknown" && toPrior.kind !== "same study";
    if (foreign) {
      answer = await this.ask("These images are of another patient.", toPatient, ["Use as a prior all the same", NEW_STUDY], NEW_STUDY, arrival);
    } else if (occupied) {
      const question = { unknown: "Are these files of the study that this prior is of? They do not say." }[toPrior.kind] ?? "These files are not of the study that this prior is of.";
      const answers = [toPrior.kind !== "other patient" && !prior.foreign && "Add to this prior", "Replace this prior", unknown && NEW_STUDY].filter(Boolean);
      const cost = prior.report.value.trim() && "Replacing the prior discards its report.";
      answer = await this.ask([question, cost], toPrior, answers, "", arrival, "This prior");
    } else if (unknown) {
      const question = "Are these files an earlier study of the patient on the page? They do not say.";
      answer = await this.ask(question, toPatient, [answer, NEW_STUDY], arrival.aimed ? "" : NEW_STUDY, arrival);
    }
    if (answer === NEW_STUDY) this.startAfresh(arrival.files, arrival.aimed || !images.length);
    if (!answer || answer === NEW_STUDY) return false;

    if (!this.form.priors.includes(prior) || (foreign && occupied)) prior = this.form.addPrior();
    else if (doubtful && answer !== "Add to this prior") prior = this.form.addPrior(prior);
    if (foreign) prior.foreign = true;
    else this.patient = distinct([...this.patient, ...files]);
    prior.add(images);
    if (reports.length) await this.readReports(prior, reports, images).catch((error) => this.desk.isOpen && this.form.tell([error.message], "error"));
    else if (prior !== arrival.prior && arrival.keys === this.desk.keys) prior.report.focus();
    return true;
  }

  /** Makes SRs a prior's report. Those that it has already are read with them, as one may be another's addendum. */
  async readReports(prior, reports, images) {
    const [toStudy, toRead] = await Promise.all([this.relateToListed(reports), relate(prior.reports, reports, true)]);
    if (toStudy.kind === "same study") throw new Error(`${toStudy.added.name} is not read: it is the report of this very study, not of an earlier one.`);
    const earlier = toRead.kind === "same study" ? prior.reports.filter((read) => !reports.some(({ instance_uid }) => instance_uid === read.instance_uid)) : [];
    const all = [...earlier, ...reports];
    const form = formOf("files", all.map(({ file }) => file));
    for (const { file } of distinct(images)) form.append("images", file);
    const text = await (await postForm("page/report", form)).json();
    await questionsAnswered();
    if (!this.desk.isOpen || !this.form.priors.includes(prior)) return;
    const replaces = typedIn(prior.report) || (prior.report.value.trim() && !earlier.length && prior.report.value !== text);
    if (replaces && !(await ask(`Discard this prior's report for that in ${reports[0].name}?`, ["Discard"], { interrupts: true }))) return;
    prior.setReport(text, all);
  }

  /** Asks about files, and names both their patient and the page's. */
  ask(question, { held, added, finding }, answers, preferred, { keys }, place = "On the page") {
    const { unsaved } = this.desk;
    const cost = answers.includes(NEW_STUDY) && unsaved && make("p", { className: "warning" }, `A new study discards ${unsaved}.`);
    const [first, ...rest] = [question].flat();
    const parts = [first, naming({ [place]: held, "These files": added }), finding && note(finding), ...rest, cost];
    return ask(parts, answers, { preferred, interrupts: keys !== this.desk.keys });
  }
}
