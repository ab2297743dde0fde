"use strict";

// Strings become text nodes, so nothing that a user wrote is ever parsed as markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}
const note = (...text) => make("p", { className: "note" }, text);
const asksForDraft = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing;
