"use strict";

// Strings become text nodes, so nothing that a user wrote is ever parsed as markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}
const note = (...text) => make("p", { className: "note" }, text);
const asksForDraft = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing;

/** A text with its `spans` marked. They count code points, as Python does. */
function marked(text, spans) {
  const characters = [...text];
  const pieces = [];
  let done = 0;
  for (const [start, end] of spans.filter(Boolean).sort(([first], [second]) => first - second)) {
    if (end <= done) continue;
    pieces.push(characters.slice(done, start).join(""), make("mark", {}, characters.slice(Math.max(done, start), end).join("")));
    done = end;
  }
  return [pieces, characters.slice(done).join("")];
}
