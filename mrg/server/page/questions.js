// Asking the user, one question at a time.
const isAsking = () => document.querySelector("dialog") !== null;

/** Resolves once no question is open, and the last one's answer has had its effect. */
async function questionsAnswered() {
  while (isAsking()) await new Promise((resolve) => setTimeout(resolve, 50));
}

/**
 * Resolves to the chosen answer, or to "" for Cancel. `question` is a text, or a list of texts and elements.
 * Enter gives the `preferred` answer, or else Cancel. A question that `interrupts` typing is answered by no stray key.
 */
function ask(question, answers, { preferred = "", interrupts = false } = {}) {
  const parts = [question].flat().filter(Boolean);
  const buttons = ["", ...answers].map((value) => make("button", { value, className: value && value === preferred ? "primary" : "" }, value || "Cancel"));
  const text = make("div", { tabIndex: -1 }, parts.map((part) => (typeof part === "string" ? make("p", {}, part) : part)));
  const dialog = make("dialog", { ariaLabel: parts[0] }, text, make("div", { className: "row" }, buttons));
  document.body.append(dialog);
  dialog.showModal();
  (interrupts ? text : buttons.find(({ value }) => value === preferred)).focus();
  return new Promise((resolve) => {
    const close = (answer) => {
      dialog.close();
      dialog.remove();
      resolve(answer);
    };
    // One who types without looking up must not press a button with the space after a word.
    dialog.addEventListener("keydown", ({ key }) => /^\S$/u.test(key) && text.focus());
    dialog.onclose = () => close("");
    for (const button of buttons) button.onclick = () => close(button.value);
  });
}

/** Says in the open question that files were dropped on it, as its answer is not about those. */
function refuseDrop() {
  const dialog = document.querySelector("dialog");
  dialog.querySelector(".error")?.remove();
  dialog.firstChild.append(make("p", { className: "error", role: "alert" }, "The files that you dropped last are not added. Answer this first, then drop them again."));
}

/** A list for a question, which names the patient of each of some described files under a title. */
function naming(files) {
  const lines = Object.entries(files).filter(([, file]) => file).map(([title, { name, shown }]) => {
    const line = make("dd");
    showFields(line, identityLine(shown) || `No patient is named (${name})`);
    return [make("dt", {}, title), line];
  });
  return make("dl", {}, lines);
}
