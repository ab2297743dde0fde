// Drawing the weights that components show, on images and on texts. A `focus` holds numbers of words and of topics.

const peak = (values) => Math.max(...values.map(Math.abs)) || 1;

/** The entries of `explanation.shown` that are about one kind of thing, of the study itself or of a prior. */
const shownOf = (facts, about, prior = null) => facts.shown.filter((entry) => entry.about === about && entry.prior === prior);

/** The mean of an entry's rows for the words or topics in focus; for all, if there are none. */
function valuesOf(entry, focus) {
  const numbers = focus[entry.per] ?? [];
  const rows = numbers.length ? numbers.map((number) => entry.values[number]) : entry.values;
  return rows[0].map((_, place) => rows.reduce((sum, row) => sum + row[place], 0) / rows.length);
}

/** Those values from 0 to 1, on one scale for all the entries of a name, so that a prior that was passed over looks faint. */
function sharesOf(facts, entry, focus) {
  const alike = facts.shown.filter((other) => other.name === entry.name && other.part === entry.part);
  const scale = peak(alike.flatMap((other) => valuesOf(other, focus)));
  return valuesOf(entry, focus).map((value) => Math.abs(value) / scale);
}

/** The images of the study or of a prior: each once for every one of `maps` that is of it, or else plain. */
function filmsOf({ images, explanation }, prior, maps, focus, captionOf = (entry) => entry.caption) {
  const heat = (entry) => {
    const canvas = make("canvas", { width: entry.side, height: entry.side });
    const colours = sharesOf(explanation, entry, focus).flatMap((share) => [255, 110, 0, 170 * share ** 2]);
    canvas.getContext("2d").putImageData(new ImageData(Uint8ClampedArray.from(colours), entry.side), 0, 0);
    return canvas;
  };
  const figure = (image, entry) =>
    make(
      "figure",
      { className: "film" },
      make("div", {}, make("img", { src: image.url, alt: "The image, as the model was given it" }), entry && heat(entry)),
      entry && captionOf(entry) && make("figcaption", {}, captionOf(entry)),
      image.caption && make("figcaption", {}, image.caption),
    );
  const figures = images
    .filter((image) => image.prior === prior && !image.boxed)
    .flatMap((image) => {
      const own = maps.filter((entry) => (entry.view ?? image.view) === image.view);
      return own.length ? own.map((entry) => figure(image, entry)) : [figure(image)];
    });
  return figures.length > 0 && make("div", { className: "films" }, figures);
}

/** An entry's words, shaded by their weights. The text comes first if less of it was read: a long one is cut, and unknown characters are lost. */
function weighedOf(facts, entry, focus, text) {
  const shares = sharesOf(facts, entry, focus);
  const words = entry.words.map((word, n) => make("span", { style: `--weight: ${shares[n]}` }, word));
  const squeezed = (words) => words.replace(/\s/g, "");
  return [squeezed(entry.words.join("")) !== squeezed(text) && [make("p", {}, text), note("As it was read:")], make("p", { className: "weighed" }, words)];
}
