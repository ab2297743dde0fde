// Users' text reaches the page only through textContent and value.
const $ = (id) => document.getElementById(id);
const copyOf = (id) => $(id).content.firstElementChild.cloneNode(true);
const fileOf = new WeakMap();
let token = "";
let about = null;
let drafted = null;
let pending = null;

async function call(path, options = {}) {
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The request did not get through. Check that the server is running, and the files still exist.");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  throw Object.assign(new Error(refusal.detail), { status: response.status, mismatch: refusal.mismatch });
}

async function start() {
  $("start-error").textContent = "";
  try {
    about = await (await call("api/about")).json();
  } catch (error) {
    const locked = error.status === 401;
    $("start-error").textContent = locked ? token && "That is not this server's token." : error.message;
    $("unlock").hidden = !locked;
    $("token").focus();
    return;
  }
  $("unlock").hidden = true;
  $("study").hidden = false;
  $("reads").textContent = `Views read: ${about.views?.join(", ") ?? "all"}${about.max_images ? `, sampled to at most ${about.max_images} images` : ""}.`;
  $("columns").replaceChildren(...about.columns.flatMap((name, n) => [
    Object.assign(document.createElement("label"), { htmlFor: `column-${n}`, textContent: name.replaceAll("_", " ") }),
    Object.assign(document.createElement("textarea"), { id: `column-${n}`, name, rows: 1 }),
  ]));
  refresh();
  $("files").focus();
}

const isEdited = () => drafted !== null && $("report").value !== drafted.shown;
const mayDiscard = () => !isEdited() || $("report").value === drafted.exported || confirm("Discard your edits?");

function refresh() {
  const priors = [...$("priors").children];
  priors.forEach((row, n) => (row.querySelector("legend").textContent = n ? `Prior ${n + 1}, earlier` : "Prior 1, the latest"));
  $("add-prior").disabled = priors.length >= about.most_priors;
  $("status").textContent = pending ? "Drafting…" : "";
  $("result").hidden = !drafted;
  $("synthetic").hidden = !about.synthetic || Boolean(drafted); // The explanation has its own banner.
  $("empty").hidden = Boolean(drafted);
  if (!drafted) return;
  $("edited").hidden = $("revert").hidden = !isEdited();
  $("copied").hidden = !drafted.handover.copied;
  $("stale").hidden = !drafted.stale;
  const dicom = drafted.handover.images.every((image) => image.dicom);
  for (const button of $("exports").querySelectorAll("button")) {
    button.disabled = drafted.stale || (button.dataset.form === "sr" && !dicom);
  }
  $("export-note").textContent = `Every export is marked as a machine draft.${dicom ? "" : " An SR needs DICOM images."}`;
}

// A draft must never pass for that of the images now beside it.
function changed() {
  pending?.abort();
  pending = null;
  if (drafted) drafted.stale = true;
  $("error").textContent = "";
  refresh();
}

// Consent to a mismatch is for the files that were refused, and for no others.
function filesChanged() {
  $("allow").hidden = true;
  $("allow-mismatch").checked = false;
  changed();
}

function addRow(list, row, thenFocus) {
  row.querySelector("button").onclick = () => {
    row.remove();
    filesChanged();
    thenFocus.focus();
  };
  list.append(row);
  filesChanged();
}

function addImages(files) {
  for (const file of files) {
    const row = copyOf("image-row");
    fileOf.set(row, file);
    row.querySelector(".name").textContent = file.name;
    row.querySelector("select").ariaLabel = `View of ${file.name}`;
    row.querySelector("button").ariaLabel = `Remove ${file.name}`;
    addRow($("images"), row, $("files"));
  }
}

function studyForm() {
  const form = new FormData();
  for (const row of $("images").children) {
    form.append("images", fileOf.get(row));
    form.append("views", row.querySelector("select").value);
  }
  for (const row of $("priors").children) {
    form.append("prior_images", row.querySelector("input").files[0]);
    form.append("prior_reports", row.querySelector("textarea").value);
  }
  form.append("indication", $("indication").value);
  for (const field of $("columns").querySelectorAll("textarea")) form.append("columns", `${field.name}=${field.value}`);
  form.append("page", "true");
  form.append("allow_mismatch", $("allow-mismatch").checked);
  if (!form.has("images")) throw new Error("Add the study's images first.");
  const bytes = [...form.values()].reduce((sum, value) => sum + (value.size ?? 0), 0);
  if (bytes > about.upload_bytes) {
    throw new Error(`The files hold ${(bytes / 1e6).toFixed(1)} MB, and the server takes ${about.upload_bytes / 1e6} MB.`);
  }
  return form;
}

function identityLine({ patient_name, patient_id, birth_date, study_date, accession }) {
  const fields = [["", patient_name], ["ID ", patient_id], ["born ", birth_date], ["study of ", study_date], ["accession ", accession]];
  return fields.filter(([, value]) => value).map((field) => field.join("")).join(" · ") || "The images name no patient.";
}

function show(answer) {
  $("why").querySelector("iframe")?.remove();
  $("export-error").textContent = "";
  $("report").value = answer?.report ?? "";
  drafted = answer && { handover: answer.handover, shown: $("report").value, stale: false };
  $("identity").textContent = answer ? identityLine(answer.explanation.identity) : "";
  $("mismatch").textContent = answer?.warnings?.mismatch ?? "";
  const warnings = answer?.explanation.warnings.filter(({ kind }) => kind !== "mismatch").map(({ text }) => text) ?? [];
  $("warnings").replaceChildren(...warnings.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
  if (answer) {
    // Without allow-same-origin, the frame reaches neither this page nor the token.
    const frame = { title: "Why the draft says what it says", sandbox: "allow-scripts", srcdoc: answer.page };
    $("why").append(Object.assign(document.createElement("iframe"), frame));
  }
  refresh();
}

async function draft() {
  if (pending || !mayDiscard()) return;
  const request = (pending = new AbortController());
  $("error").textContent = "";
  refresh();
  try {
    show(await (await call("api/draft", { method: "POST", body: studyForm(), signal: request.signal })).json());
    $("result").scrollIntoView({ block: "nearest" });
    $("report").focus();
  } catch (error) {
    if (!request.signal.aborted) {
      $("error").textContent = error.message;
      if (error.mismatch) $("allow").hidden = false;
    }
  }
  if (pending === request) pending = null;
  refresh();
}

async function save({ form }) {
  const [source, report] = [drafted, $("report").value];
  const body = JSON.stringify({ form, handover: source.handover, report });
  $("export-error").textContent = "";
  try {
    const response = await call("api/export", { method: "POST", headers: { "Content-Type": "application/json" }, body });
    const href = URL.createObjectURL(await response.blob());
    const [, download] = response.headers.get("Content-Disposition").match(/filename="(.+)"/);
    Object.assign(document.createElement("a"), { href, download }).click();
    URL.revokeObjectURL(href);
    source.exported = report;
  } catch (error) {
    $("export-error").textContent = error.message;
  }
}

$("unlock").onsubmit = (event) => {
  event.preventDefault();
  token = $("token").value.trim();
  $("token").value = "";
  start();
};
$("study").onsubmit = (event) => {
  event.preventDefault();
  draft();
};
$("study").oninput = (event) => (event.target.type === "file" ? filesChanged() : changed());
$("study").onkeydown = (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  $("study").requestSubmit();
};
$("files").onchange = () => {
  addImages($("files").files);
  $("files").value = "";
};
$("add-prior").onclick = () => {
  const row = copyOf("prior-row");
  addRow($("priors"), row, $("add-prior"));
  row.querySelector("input").focus();
};
$("clear").onclick = () => {
  if (!mayDiscard()) return;
  $("study").reset();
  $("images").replaceChildren();
  $("priors").replaceChildren();
  filesChanged();
  show(null);
  $("files").focus();
};
$("report").oninput = refresh;
$("revert").onclick = () => {
  $("report").value = drafted.shown;
  refresh();
  $("report").focus();
};
for (const button of $("exports").querySelectorAll("button")) button.onclick = () => save(button.dataset);

document.ondragover = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = (event) => {
  document.body.classList.remove("dragging");
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const prior = event.target.closest("fieldset");
  if (prior && event.dataTransfer.files.length > 1) {
    $("error").textContent = "A prior takes one image.";
  } else if (prior) {
    prior.querySelector("input").files = event.dataTransfer.files;
    filesChanged();
  } else if (about) {
    addImages(event.dataTransfer.files);
  }
};
window.onbeforeunload = (event) => {
  if (isEdited() && $("report").value !== drafted.exported) event.preventDefault();
};
start();
