// Filtering the studies, ordering them by how much two systems disagree, and showing one. A study is its number.
const WORD = /(\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{M}\p{N}])+)/u;
let studies; // What all systems share.
let shown = []; // The systems in view, A and B first, each with its name, drafts and errors.
let ties = []; // The studies that match, in groups of the same disagreement in findings.
let position = 0;

const findingOf = (error) => Math.floor(error / data.kinds.length);
// Splitting at a captured group puts the words at the odd places.
const wordsOf = (text) => new Set(text.toLowerCase().split(WORD).filter((_, n) => n % 2));
const hasPair = () => byId("first").value !== byId("second").value;

/** The errors that A makes and B does not, and the other way round. */
function unshared(study) {
  const [a, b] = [shown[0].errors[study], shown[1].errors[study]];
  return [a.filter((error) => !b.includes(error)), b.filter((error) => !a.includes(error))];
}

/** The share of A's and B's words that only one of them has. */
function wordingDistance(study) {
  const [a, b] = [wordsOf(shown[0].drafts[study]), wordsOf(shown[1].drafts[study])];
  const both = [...a].filter((word) => b.has(word)).length;
  return 1 - both / (a.size + b.size - both) || 0;
}

function findingTest() {
  const finding = data.findings.indexOf(byId("finding").value);
  const isOfIt = (error) => findingOf(error) === finding;
  if (finding < 0) return () => true;
  return {
    wrong: (study) => shown.some(({ errors }) => errors[study].some(isOfIt)),
    disputed: (study) => hasPair() && unshared(study).flat().some(isOfIt),
    stated: (study) => studies.stated[study].includes(finding),
  }[byId("where").value];
}

function matchingStudies() {
  const groups = [...document.querySelectorAll(".group")].filter((field) => field.value).map((field) => studies.subgroups[field.value]);
  if (byId("only-abnormal").checked) groups.push(studies.abnormal);
  // A pattern spares a lower-case copy of every draft.
  const wanted = new RegExp(byId("search").value.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  const texts = [studies.ids, studies.references, ...shown.map((system) => system.drafts)];
  const hasFinding = findingTest();
  return [...studies.ids.keys()].filter(
    (study) => groups.every((flags) => flags[study]) && hasFinding(study) && texts.some((column) => wanted.test(column[study])),
  );
}

function filterStudies(start) {
  const matching = matchingStudies();
  ties = [{ members: matching, ordered: true }];
  if (hasPair() && byId("order").value === "disagreement") {
    const byCount = [];
    for (const study of matching) {
      const [a, b] = unshared(study);
      (byCount[a.length + b.length] ??= { members: [], ordered: false }).members.push(study);
    }
    ties = byCount.filter(Boolean).reverse();
  }
  position = start < matching.length ? start : 0;
  showStudy();
}

/** Comparing words is slow, so a tie is broken only once the reader comes to it. */
function studyAt(place) {
  for (const tie of ties) {
    if (place >= tie.members.length) {
      place -= tie.members.length;
      continue;
    }
    if (!tie.ordered) {
      const distances = new Map(tie.members.map((study) => [study, wordingDistance(study)]));
      tie.members.sort((a, b) => distances.get(b) - distances.get(a));
      tie.ordered = true;
    }
    return tie.members[place];
  }
}

/** Lists errors by kind. Those that are `alone`, which the other system does not make, are bold. */
function errorList(errors, alone) {
  const items = data.kinds.map((kind, number) => {
    const ofKind = errors.filter((error) => error % data.kinds.length === number);
    const names = ofKind.map((error, n) => [n > 0 && ", ", make(alone.includes(error) ? "b" : "span", {}, data.findings[findingOf(error)])]);
    return names.length > 0 && make("li", {}, `${kind}: `, names);
  });
  return make("ul", {}, items);
}

function cards(study) {
  const known = wordsOf(studies.references[study]);
  const alone = hasPair() ? unshared(study) : [];
  return shown.map(({ name, drafts, errors, failed }, place) => {
    const parts = drafts[study].split(WORD).map((part, n) => (n % 2 && !known.has(part.toLowerCase()) ? make("mark", {}, part) : part));
    const title = make("h4", {}, alone[place] && `${"AB"[place]}: `, name);
    const failures = (failed?.[study] ?? []).map((text) => make("p", {}, `▲ ${text}`));
    return make("article", {}, title, make("p", {}, parts), failures, errorList(errors[study], alone[place] ?? []));
  });
}

function disagreement(study) {
  const [a, b] = unshared(study).map((errors) => errors.length);
  const ofFindings = data.findings.length ? `Errors that only A makes: ${a}. Only B: ${b}. ` : "";
  return `${ofFindings}Words that only one draft has: ${Math.round(100 * wordingDistance(study))}%.`;
}

function showStudy() {
  const study = studyAt(position);
  const count = ties.reduce((sum, tie) => sum + tie.members.length, 0);
  byId("position").textContent = count ? `${position + 1} of ${count}` : "No study matches";
  byId("previous").disabled = position === 0;
  byId("next").disabled = position >= count - 1;
  const groups = Object.keys(studies.subgroups).filter((name) => studies.subgroups[name][study]);
  if (studies.abnormal[study]) groups.unshift("abnormal");
  byId("study").textContent = count ? studies.ids[study] + (groups.length ? ` (${groups.join(", ")})` : "") : "";
  byId("indication").textContent = studies.indications[study] ? `Indication: ${studies.indications[study]}` : "";
  byId("disagreement").textContent = count && hasPair() ? disagreement(study) : "";
  byId("reference").textContent = studies.references[study] ?? "";
  byId("drafts").replaceChildren(...(count ? cards(study) : []));
}

function step(by) {
  const section = byId("studies");
  section.style.minHeight = `${section.offsetHeight}px`; // Never shorter, so that the page does not scroll.
  position += by;
  showStudy();
}
