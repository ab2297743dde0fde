const peak = (values) => Math.max(...values.map(Math.abs)) || 1;
const isWord = (text) => /[\p{L}\p{N}]/u.test(text);
const total = (values) => values.reduce((sum, value) => sum + value, 0);

/** One study. `chosen` holds the numbers of the chosen words and of the chosen topic; each watcher redraws a part. */
class Study {
  constructor(data) {
    Object.assign(this, { data, facts: data.explanation, watchers: [] });
    this.chosen = { word: [], topic: [] };
  }

  shown(about, prior = null) {
    return this.facts.shown.filter((entry) => entry.about === about && entry.prior === prior);
  }

  /** The mean of an entry's rows for the chosen words or topic; for all, if none is chosen. */
  values(entry) {
    const numbers = this.chosen[entry.per] ?? [];
    const rows = numbers.length ? numbers.map((number) => entry.values[number]) : entry.values;
    return rows[0].map((_, place) => total(rows.map((row) => row[place])) / rows.length);
  }

  /** One scale for all the images or texts of a name, so that a prior that was passed over looks faint. */
  scale(entry) {
    const alike = this.facts.shown.filter((other) => other.name === entry.name && other.part === entry.part);
    return peak(alike.flatMap((other) => this.values(other)));
  }

  choosing(element, kind, numbers) {
    Object.assign(element, { role: "button", tabIndex: 0 });
    const isChosen = () => String(this.chosen[kind]) === String(numbers);
    element.onclick = () => {
      this.chosen[kind] = isChosen() ? [] : numbers;
      this.redraw();
    };
    element.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      element.click();
    };
    this.watchers.push(() => (element.ariaPressed = numbers.every((number) => this.chosen[kind].includes(number))));
    return element;
  }

  redraw() {
    this.watchers.forEach((watcher) => watcher());
  }

  draft() {
    const words = this.facts.words;
    const interactive = this.facts.shown.some((entry) => entry.per === "word");
    const parts = words.map((word, number) => {
      const text = word.text.trimStart();
      const span = make("span", { className: word.unsure ? "word unsure" : "word" }, text);
      if (word.probability !== null) span.title = `Probability ${word.probability.toFixed(2)}`;
      let handle = null;
      if (interactive && word.sentence !== words[number - 1]?.sentence) {
        const members = words.flatMap((other, n) => (other.sentence === word.sentence ? [n] : []));
        handle = make("span", { className: "sentence", ariaLabel: `Sentence ${word.sentence + 1}` });
        handle.dataset.number = word.sentence + 1;
        this.choosing(handle, "word", members);
      }
      return [word.text.slice(0, -text.length), handle, interactive ? this.choosing(span, "word", [number]) : span];
    });
    return [
      make("h3", {}, "Draft"),
      words.length > 0 && make("article", { className: "draft" }, make("p", {}, parts)),
      confidenceOf(this.data),
      interactive &&
        note(
          "Choose a sentence by its number, or a word, to see where the model looked. ",
          "A word that follows from those before it needs no look, so a sentence says more.",
        ),
      words.some((word) => word.unsure) && note("Dotted words had a low probability. Often only the wording was open."),
      this.facts.shown.length > 0 &&
        note(make("b", {}, "Attention is not proof."), " It shows what the model read, not that the draft is right."),
    ];
  }

  heat(entry) {
    const canvas = make("canvas", { width: entry.side, height: entry.side });
    this.watchers.push(() => {
      const scale = this.scale(entry);
      const colours = this.values(entry).flatMap((value) => [255, 110, 0, 170 * (Math.abs(value) / scale) ** 2]);
      canvas.getContext("2d").putImageData(new ImageData(Uint8ClampedArray.from(colours), entry.side), 0, 0);
    });
    return canvas;
  }

  films(prior) {
    const figure = (image, entry) =>
      make(
        "figure",
        { className: "film" },
        make("div", {}, make("img", { src: image.url, alt: "The image, as the model was given it" }), entry && this.heat(entry)),
        entry && make("figcaption", {}, entry.caption),
      );
    const figures = this.data.images
      .filter((image) => image.prior === prior)
      .flatMap((image) => {
        const maps = this.shown("image", prior).filter((entry) => (entry.view ?? image.view) === image.view);
        return maps.length ? maps.map((entry) => figure(image, entry)) : [figure(image)];
      });
    return figures.length > 0 && make("div", { className: "films" }, figures);
  }

  /** A text, once for each entry that weighs its words. */
  text(plain, prior) {
    const entries = this.shown("text", prior);
    if (!entries.length) return make("p", {}, plain);
    const weighed = entries.map((entry) => {
      const spans = entry.words.map((word) => make("span", {}, word));
      this.watchers.push(() => {
        const scale = this.scale(entry);
        this.values(entry).forEach((value, n) => spans[n].style.setProperty("--weight", Math.abs(value) / scale));
      });
      return [make("p", { className: "weighed" }, spans), note(entry.caption)];
    });
    // An encoder may have read less than was written: a long text is cut, and unknown characters are lost.
    const squeezed = (text) => text.replace(/\s/g, "");
    return [squeezed(entries[0].words.join("")) !== squeezed(plain) && [make("p", {}, plain), note("As it was read:")], weighed];
  }

  numbers(prior) {
    return this.shown("study", prior).map((entry) => {
      const line = note();
      this.watchers.push(() => (line.textContent = `${entry.caption}: ${this.values(entry)[0].toFixed(2)}`));
      return line;
    });
  }

  priors() {
    const cards = this.facts.priors.map((prior, number) => {
      const own = this.data.warnings?.mismatch ? "Given as own history" : "Own history";
      const source = prior.source === "history" ? own : "Similar case of another patient";
      const facts = [prior.study_id, prior.time, prior.similarity !== null && `similarity ${prior.similarity.toFixed(3)}`];
      const heading = make("h4", {}, `${number + 1}. ${source} `, make("small", {}, facts.filter(Boolean).join(", ")));
      const report = prior.report === null ? note("Hidden.") : this.text(prior.report, number);
      return make("article", { className: "prior" }, this.films(number), make("div", {}, heading, this.numbers(number), report));
    });
    const ranked = this.facts.priors.some((prior) => prior.similarity !== null);
    return cards.length > 0 && [make("h3", {}, "Priors"), ranked && note("The higher the similarity, the closer the model finds that case to this study."), cards];
  }

  checklist() {
    const topics = this.facts.topics;
    const cell = (read, share = read) => {
      const element = make("td", { className: "number" });
      this.watchers.push(() => {
        element.textContent = read().toFixed(2);
        element.style.setProperty("--value", share());
      });
      return element;
    };
    const entries = this.shown("topics").filter((entry) => entry.part !== "absent");
    const columns = entries.map((entry) => [
      entry.caption,
      (n) => cell(() => this.values(entry)[n], entry.per ? () => this.values(entry)[n] / this.scale(entry) : undefined),
    ]);
    if (topics[0]?.probability != null && !entries.some((entry) => entry.part === "present")) {
      columns.unshift(["Present", (n) => cell(() => topics[n].probability)]);
    }
    if (topics[0]?.interpreter != null) columns.push(["Stated in the draft", (n) => cell(() => topics[n].interpreter)]);
    for (const entry of this.shown("text").filter((each) => each.per === "topic")) {
      const attended = (row) => entry.words.filter((_, place) => row[place] >= peak(row) / 2 && row[place] > 0.1);
      columns.push([entry.caption, (n) => make("td", {}, attended(entry.values[n]).filter(isWord).join("").trim())]);
    }
    if (!columns.length) return null;
    const interactive = this.facts.shown.some((entry) => entry.per === "topic");
    const rows = topics.map((topic, n) => {
      const name = make("span", {}, topic.name, topic.disagrees && " ≠");
      const heading = make("th", {}, interactive ? this.choosing(name, "topic", [n]) : name);
      return make("tr", { className: topic.disagrees ? "disagrees" : "" }, heading, columns.map(([, cellOf]) => cellOf(n)));
    });
    const head = make("tr", {}, ["Topic", ...columns.map(([name]) => name)].map((name) => make("th", {}, name)));
    return [
      make("h3", {}, "Checklist"),
      topics.some((topic) => topic.disagrees) && note("≠ The interpreter reads the draft otherwise than the checklist has it."),
      make("div", { className: "scroll" }, make("table", {}, make("thead", {}, head), make("tbody", {}, rows))),
    ];
  }

  identity() {
    const labels = { patient_name: "Patient", patient_id: "ID", issuer: "Issuer", birth_date: "Born", study_date: "Study date", accession: "Accession" };
    if (!this.facts.identity) return null;
    const known = Object.keys(labels).filter((key) => this.facts.identity[key]);
    const fields = known.map((key) => make("span", {}, `${labels[key]} `, make("b", {}, this.facts.identity[key])));
    return make("p", { className: "identity" }, fields.length ? fields : "The images name no patient.");
  }

  element() {
    const { facts, data } = this;
    // On a colour image, such as a Doppler scan, a heat map would pass for part of the picture.
    const colour = data.images.some((image) => image.colour);
    const looked = make("div", { className: colour ? "plain" : "" });
    const toggle = make("input", { type: "checkbox", checked: !colour, onchange: () => looked.classList.toggle("plain") });
    const films = this.films(null);
    const reading = make(
      "div",
      { className: "reading" },
      facts.warnings.map((warning) => make("p", { className: warning.kind === "mismatch" ? "warning grave" : "warning", role: "alert" }, warning.text)),
      this.draft(),
      data.reference && [make("h3", {}, "Reference"), make("article", {}, make("p", {}, data.reference))],
      facts.changes && [make("h3", {}, "Against the latest prior report"), make("article", {}, changesOf(facts.changes))],
      facts.indication && [make("h3", {}, "Indication"), make("article", {}, this.text(facts.indication, null))],
    );
    looked.append(
      make(
        "div",
        {},
        films && [make("h3", {}, "This study, as the model was given it"), films],
        facts.shown.some((entry) => entry.about === "image") &&
          note(make("label", {}, toggle, " Heat maps"), ": the deeper the orange, the more attention or evidence.", colour && " They start off, as an image has colours of its own."),
        films && facts.distance === null && note("This run cannot tell whether the image is like its training images."),
        this.numbers(null),
        this.priors(),
        this.checklist(),
      ),
    );
    this.redraw();
    return make("section", { className: "study" }, make("h2", {}, `Machine draft of study ${data.study_id}`), this.identity(), reading, looked);
  }
}

for (const data of JSON.parse(document.getElementById("data").textContent)) {
  document.getElementById("explained").append(new Study(data).element());
}

// In the review page's frame, files and Ctrl+Enter are that page's. Left alone, a dropped file opens in a new tab.
if (window.name === "mrg-review") {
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
