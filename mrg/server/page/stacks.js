// What the viewer scrolls through, and getting its pixels. `ViewerPixels` in pixels.py describes what the server sends.
const KEPT_BYTES = 350e6; // Of decoded images, in each pane. It is more than one answer holds.

/** The slices of one DICOM series, the frames of one file, or a single picture. It is made of described files. */
class Stack {
  constructor(described, prefix) {
    const [{ name, frames = 1, sliced }] = described;
    this.files = described.toSorted((a, b) => a.order[0] - b.order[0] || a.order[1] - b.order[1]).map(({ file }) => file);
    this.count = this.files.length * frames;
    this.noun = sliced ? "Slice" : "Frame";
    this.start = sliced ? (this.count - 1) >> 1 : 0;
    this.label = prefix + (this.files.length > 1 ? `${name} and ${this.files.length - 1} more` : name);
  }

  /** The file and the frame that hold a slice. */
  at(slice) {
    return this.files.length > 1 ? { file: this.files[slice], frame: 0 } : { file: this.files[0], frame: slice };
  }

  sliceOf({ file, frame }) {
    return this.files.indexOf(file) + frame;
  }
}

function stacksOf(files, prefix = "") {
  const described = files.map((file) => ({ ...descriptions.get(file), name: file.name, file }));
  return [...Map.groupBy(described, (one) => one.stack || one).values()].map((group) => new Stack(group, prefix));
}

/** The latest images, up to `KEPT_BYTES`. */
class KeptImages {
  images = [];
  bytes = 0;

  find(file, frame) {
    return this.images.findLast((image) => image.frame === frame && image.file === file);
  }

  add(image) {
    this.images.push(image);
    this.bytes += image.bytes;
    while (this.bytes > KEPT_BYTES && this.images.length > 1) this.bytes -= this.images.shift().bytes;
  }

  keepOnly(files) {
    this.images = this.images.filter(({ file }) => files.has(file));
    this.bytes = this.images.reduce((sum, { bytes }) => sum + bytes, 0);
  }
}

/** Yields a frame of a file, and then its neighbours, as they arrive. */
async function* readPixels(file, frame, signal) {
  const form = new FormData();
  form.append("image", file);
  form.append("frame", frame);
  const reader = (await postForm("page/pixels", form, signal)).body.getReader();
  let rest = new Uint8Array();
  const take = async (count) => {
    const bytes = new Uint8Array(count);
    for (let filled = 0; filled < count; ) {
      if (!rest.length && !(rest = (await reader.read()).value)) return null;
      const part = rest.subarray(0, count - filled);
      bytes.set(part, filled);
      [filled, rest] = [filled + part.length, rest.subarray(part.length)];
    }
    return bytes.buffer;
  };
  for (let sent = 0; ; sent++) {
    const length = await take(4);
    const buffer = length && (await take(new DataView(length).getUint32(0, true)));
    if (!buffer && !sent) throw new Error("The image did not arrive whole. Choose it again.");
    if (!buffer) return;
    const start = new Uint8Array(buffer).indexOf(10) + 1;
    const facts = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 0, start)));
    const curve = new Uint8Array(buffer, start, facts.deep ? 65536 : 256);
    const levels = new (facts.deep ? Uint16Array : Uint8Array)(buffer, start + curve.length);
    yield { ...facts, curve, levels, file, bytes: buffer.byteLength };
  }
}
