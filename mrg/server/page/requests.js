// Asking the server. Users' text reaches the page only as text nodes and values.
const $ = (id) => document.getElementById(id);
const copyOf = (id) => $(id).content.firstElementChild.cloneNode(true);
const same = (first, second) => JSON.stringify(first) === JSON.stringify(second);
let about = null;

// The token lasts as long as the tab. A cookie would also be sent to other users' servers on this machine's other ports.
let token = "";
function keepToken(text) {
  token = text;
  try {
    sessionStorage.token = text;
  } catch {} // A browser that blocks storage asks again after a reload.
}

/** Takes the token from the page's link, and out of the address bar, or else from before a reload. */
function findToken() {
  const linked = new URLSearchParams(location.search).get("token");
  history.replaceState(null, "", location.pathname);
  try {
    token = sessionStorage.token ?? "";
  } catch {}
  if (linked) keepToken(linked);
}

async function call(path, options = {}) {
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The request did not get through. Check that the server is running, and that each file still exists and is no folder.");
  });
  if (response.ok) return response;
  if (response.status === 401) $("unlock").hidden = false; // The work stays, should the server come back with another token.
  const refusal = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  throw Object.assign(new Error(refusal.finding ?? refusal.detail), { status: response.status, mismatch: refusal.mismatch });
}

function postJson(path, value, signal) {
  return call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(value), signal });
}

function formOf(name, files) {
  const form = new FormData();
  for (const file of files) form.append(name, file);
  return form;
}

async function postForm(path, form, signal) {
  const bytes = [...form.values()].reduce((sum, value) => sum + (value.size ?? 0), 0);
  if (bytes > about.upload_bytes) {
    throw new Error(`The files hold ${(bytes / 1e6).toFixed(1)} MB, and the server takes ${about.upload_bytes / 1e6} MB.`);
  }
  return call(path, { method: "POST", body: form, signal });
}

function identityLine({ patient_name, patient_id, birth_date, study_date, accession }) {
  const fields = [["", patient_name], ["ID ", patient_id], ["born ", birth_date], ["study of ", study_date], ["accession ", accession]];
  return fields.filter(([, value]) => value).map((field) => field.join("")).join(" · ");
}

/** Puts such a line into an element, where it wraps between its fields rather than within a date. */
function showFields(element, line) {
  element.replaceChildren(...line.split(/( · )/).map((text, n) => (n % 2 ? text : make("span", { className: "field" }, text))));
}
