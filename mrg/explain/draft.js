// What both the explanation and the review page show of a draft.

/** The sentences of `explanation.changes`, one to a line. Where one rewords another, the words that differ are bold. */
function changesOf(changes) {
  const kinds = { added: ["ins", "Draft only"], removed: ["del", "Prior report only"], kept: ["span", "In both"] };
  const pieces = (text) => text.trim().split(/(\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{N}]|(?<=\d)[.,](?=\d))+)/u);
  const lines = changes.map(({ change, text }, n) => {
    const other = { added: changes[n - 1], removed: changes[n + 1] }[change];
    const shared = other && ![change, "kept"].includes(other.change) && new Set(pieces(other.text.toLowerCase()));
    const words = pieces(text).map((piece, place) => (shared && place % 2 && !shared.has(piece.toLowerCase()) ? make("b", {}, piece) : piece));
    return make("li", { className: change, title: kinds[change][1] }, make(kinds[change][0], {}, words));
  });
  const legend = Object.entries(kinds).map(([className, [, meaning]]) => make("span", { className }, meaning));
  return make("div", { className: "changes" }, make("p", { className: "legend" }, legend), make("ul", {}, lines));
}

/** A draft's confidence, and each sentence's. With `choose`, a sentence is a button that calls it with its text. */
function confidenceOf({ confidence, sentences, withheld }, choose) {
  if (confidence === null || confidence === undefined) return null;
  const level = (value) => make("span", { className: "level" }, make("meter", { value }), value.toFixed(2));
  const lines = (sentences ?? []).map(({ text, confidence, unknowable }) =>
    make(
      "li",
      { className: unknowable?.length ? "unknowable" : "" },
      make(
        "div",
        {},
        choose ? make("button", { type: "button", onclick: () => choose(text.trim()) }, text) : text,
        unknowable?.length > 0 && note(`Check this yourself: the model is no better than chance at ${unknowable.map((name) => `"${name}"`).join(", ")}.`),
      ),
      typeof confidence === "number" && level(confidence),
    ),
  );
  return make(
    "div",
    { className: "confidence" },
    make("p", { className: "overall" }, make("b", {}, withheld ? "Withheld for low confidence" : "Confidence in the machine's draft"), level(confidence)),
    make("ul", {}, lines),
    note(
      "The estimated chance that every finding which the model knows is right.",
      lines.length > 0 && " For a sentence: that its own findings and most of its wording are. A confident draft can still be wrong.",
    ),
  );
}
