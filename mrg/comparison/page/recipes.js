// What differs between the recipes of two systems.

function recipeDifference(pair) {
  const names = pair.map((system) => data.systems[system]);
  const say = (text) => [make("p", {}, text)];
  if (pair[0] === pair[1]) return say("Choose two different systems.");
  const without = names.filter((_, n) => !data.recipes[pair[n]]);
  if (without.length === 2) return say("Neither system has a recipe: their drafts came from files.");
  if (without.length) return say(`${without[0]} has no recipe to compare: its drafts came from a file.`);
  const recipes = pair.map((system) => new Map(data.recipes[system]));
  const [first, second] = recipes.map((recipe) => [...recipe.keys()]);
  const keys = [...new Set([...first, ...second])].filter((key) => recipes[0].get(key) !== recipes[1].get(key));
  if (!keys.length) {
    // The order of stages, fusions and guards matters.
    const moved = first.findIndex((key, n) => key !== second[n]);
    return say(moved < 0 ? "The two recipes are the same." : `The two recipes have the same values in another order, from ${first[moved]} on.`);
  }
  keys.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  const cell = (value) => make("td", { className: value ? "" : "absent" }, value ?? "(absent)");
  const rows = keys.map((key) => [make("th", {}, key), recipes.map((recipe) => cell(recipe.get(key)))]);
  const headings = ["Key", `A: ${names[0]}`, `B: ${names[1]}`].map((text) => make("th", {}, text));
  return [...say(`The recipes differ in ${keys.length} ${keys.length === 1 ? "key" : "keys"}.`), table("recipes", headings, rows)];
}
