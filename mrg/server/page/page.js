// Starting the page, and what it does with keys, drops and being left.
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
  if (!asksForDraft(event)) return;
  event.preventDefault();
  if (!isReady()) return;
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
  if (!event.dataTransfer.files.length) return;
  if (isAsking()) refuseDrop();
  else desk?.drop([...event.dataTransfer.files], event.target);
};
window.onmessage = ({ source, data }) => {
  if (!isReady() || !source || source !== $("why").querySelector("iframe")?.contentWindow) return;
  if (data.draft) desk.draft();
  else if (data.files.length) desk.drop(data.files);
};
window.onbeforeunload = (event) => {
  if (desk?.unsaved) event.preventDefault();
};
// A browser may keep a page that was left, and show it again on Back.
window.onpagehide = () => desk && new Desk();
findToken();
start();
