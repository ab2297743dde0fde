// The page's data. Reports, names and recipes reach the page through `make` and textContent only, so they stay text.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const unpacked = new Map();

async function inflate(pack) {
  if ("[{".includes(pack[0])) return JSON.parse(pack);
  const binary = atob(pack);
  const bytes = new Uint8Array(binary.length);
  for (let n = 0; n < bytes.length; n++) bytes[n] = binary.charCodeAt(n);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

/** Promises the content of a part of `data`, as JSON or compressed. Each is opened once. */
function unpack(pack) {
  if (!unpacked.has(pack)) unpacked.set(pack, inflate(pack));
  return unpacked.get(pack);
}
