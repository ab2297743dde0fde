// The image viewer. `viewer_pixels` in pixels.py describes what the server sends.
const KEPT_BYTES = 150e6; // Of decoded images, in each pane.
const MOST_ZOOM = 64;
const NARROW = 20; // A narrower window is given with decimals.
const fitted = () => ({ zoom: 1, x: 0.5, y: 0.5 }); // x and y: the point at the centre, as shares of the image.
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

async function readPixels(file, frame) {
  const form = new FormData();
  form.append("image", file);
  form.append("frame", frame);
  const bytes = new Uint8Array(await (await postForm("page/pixels", form)).arrayBuffer());
  const start = bytes.indexOf(10) + 1;
  const facts = JSON.parse(new TextDecoder().decode(bytes.subarray(0, start)));
  const curve = bytes.subarray(start, start + (facts.deep ? 65536 : 256));
  const levels = new (facts.deep ? Uint16Array : Uint8Array)(bytes.buffer, start + curve.length);
  return { ...facts, curve, levels, file, frame };
}

/** Shows one of a list of images. `view` is its zoom and pan; `window` is null while it has the file's own. */
class Pane {
  constructor(viewer, id, title, empty) {
    Object.assign(this, { viewer, empty, items: [], file: null, frame: 0, image: null, kept: [], view: fitted(), window: null, inverted: false });
    this.element = Object.assign(copyOf("pane"), { id });
    this.part("b").textContent = title;
    this.canvas = Object.assign(this.part("canvas"), { ariaLabel: title });
    this.picture = document.createElement("canvas"); // The whole image, windowed.
    this.listen();
    this.load();
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  /** `items` each have a `file` and a `label`. The chosen image stays if it is still among them. */
  list(items) {
    if (items.length === this.items.length && items.every(({ file, label }, n) => file === this.items[n].file && label === this.items[n].label)) return;
    this.items = items;
    this.kept = this.kept.filter((image) => items.some(({ file }) => file === image.file));
    this.part(".item").replaceChildren(...items.map(({ label }) => make("option", {}, label)));
    const place = items.findIndex(({ file }) => file === this.file);
    this.choose(Math.max(0, place), place < 0 ? 0 : this.frame);
  }

  choose(place, frame = 0) {
    this.part(".item").selectedIndex = place;
    this.part(".item").title = this.items[place]?.label ?? "";
    Object.assign(this, { file: this.items[place]?.file ?? null, frame });
    this.load();
  }

  turn(by) {
    const place = this.part(".item").selectedIndex;
    if (this.image && this.frame + by >= 0 && this.frame + by < this.image.frames) this.choose(place, this.frame + by);
    else if (this.items[place + by]) this.choose(place + by);
  }

  /** Fetches the chosen frame, one request at a time. No image stays up under another file's name. */
  async load() {
    const { file, frame } = this;
    const kept = this.kept.find((image) => image.file === file && image.frame === frame);
    if (kept) return this.show(kept);
    if (this.image?.file !== file) this.show(null, file ? "Reading…" : this.empty);
    if (!file || this.loading) return;
    this.loading = true;
    const read = await readPixels(file, frame).catch((error) => error);
    this.loading = false;
    if (!(read instanceof Error)) {
      let bytes = 0;
      this.kept = [read, ...this.kept.filter((image) => (bytes += image.levels.byteLength) < KEPT_BYTES)];
    } else if (file === this.file && frame === this.frame) {
      return this.show(null, read.message, true);
    }
    this.load();
  }

  show(image, message = "", failed = false) {
    const stack = image && (image.series || image.file);
    if (image && stack !== this.stack) Object.assign(this, { stack, window: null, inverted: false });
    this.image = image;
    this.part(".message").textContent = message;
    this.part(".message").classList.toggle("error", failed);
    showFields(this.part(".whose"), image ? identityLine(image.identity) : "");
    this.part(".item").hidden = !this.items.length;
    this.part(".settings").style.visibility = image ? "" : "hidden";
    this.part(".preset").hidden = !image?.hounsfield;
    const frames = image?.frames ?? 1;
    Object.assign(this.part(".frame"), { hidden: frames < 2, max: frames - 1, value: this.frame, title: `Frame ${this.frame + 1} of ${frames}` });
    this.setWindow(this.window);
  }

  /** The window in use, or the nearest to the file's own curve. */
  get linear() {
    const { black, white } = this.image;
    const span = Math.abs(white - black);
    const end = span < NARROW ? 0 : 1; // DICOM's width counts both ends (PS3.3 C.11.2.1.2.1).
    return this.window ?? { centre: (black + white + end) / 2, width: span + end };
  }

  setWindow(window) {
    this.window = window && { centre: window.centre, width: Math.max(window.width, this.image?.step ?? 0) };
    this.outdated = true;
    this.part(".invert").ariaPressed = this.inverted;
    for (const name of this.image ? ["centre", "width"] : []) {
      this.part(`.${name}`).value = this.linear.width < NARROW ? Number(this.linear[name].toPrecision(4)) : Math.round(this.linear[name]);
    }
    this.viewer.redraw();
  }

  /** Widens the window and darkens the image, by shares of the window's width. */
  shiftWindow(wider, darker) {
    const { centre, width } = this.linear;
    this.setWindow({ width: width * Math.exp(wider), centre: centre + darker * width * Math.sign(this.image.white - this.image.black) });
  }

  paint() {
    const { width, height, colour, levels, curve, low, step, black, white } = this.image;
    const greys = Uint8ClampedArray.from(curve, (own, level) => {
      const grey = this.window ? 255 * (0.5 + (Math.sign(white - black) * (low + step * level - this.window.centre)) / this.window.width) : own;
      return this.inverted ? 255 - grey : grey;
    });
    const painted = new ImageData(width, height);
    const pixels = new Uint32Array(painted.data.buffer);
    if (colour) {
      for (let n = 0; n < pixels.length; n++) pixels[n] = 0xff000000 | (greys[levels[3 * n + 2]] << 16) | (greys[levels[3 * n + 1]] << 8) | greys[levels[3 * n]];
    } else {
      for (let n = 0; n < pixels.length; n++) pixels[n] = 0xff000000 | (greys[levels[n]] * 0x010101);
    }
    Object.assign(this.picture, { width, height }).getContext("2d").putImageData(painted, 0, 0);
    this.outdated = false;
  }

  /** The screen's pixels to one of the image's. */
  get scale() {
    return this.view.zoom * Math.min(this.canvas.width / this.image.width, this.canvas.height / this.image.height);
  }

  draw() {
    const { canvas, image, view } = this;
    if (!canvas.clientWidth) return;
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (!image) return;
    if (this.outdated) this.paint();
    const [width, height] = [image.width * this.scale, image.height * this.scale];
    const context = Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" });
    context.drawImage(this.picture, Math.round(canvas.width / 2 - view.x * width), Math.round(canvas.height / 2 - view.y * height), Math.round(width), Math.round(height));
    this.part(".zoom").value = `${Math.round(100 * this.scale)}%`;
    this.part(".zoom").title = `${image.width} × ${image.height} pixels`;
  }

  /** Moves the image by CSS pixels. */
  pan(right, down) {
    const { view, image } = this;
    const [x, y] = [right / image.width, down / image.height].map((share) => (share * devicePixelRatio) / this.scale);
    Object.assign(view, { x: clamp(view.x - x, 0, 1), y: clamp(view.y - y, 0, 1) });
    this.viewer.redraw();
  }

  /** Zooms about a point, given in CSS pixels from the centre. */
  zoom(factor, right = 0, down = 0) {
    const before = this.view.zoom;
    this.view.zoom = clamp(before * factor, Math.min(1, before / this.scale), MOST_ZOOM);
    this.pan(...[right, down].map((offset) => offset * (1 - this.view.zoom / before)));
  }

  fit() {
    Object.assign(this.view, fitted());
    this.viewer.redraw();
  }

  reset() {
    this.inverted = false;
    this.setWindow(null);
    this.fit();
  }

  onKey(event) {
    const arrow = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    const zoom = { "+": 1.25, "=": 1.25, "-": 0.8 }[event.key];
    const turn = { PageUp: -1, PageDown: 1 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (turn) this.turn(turn);
    else if (!this.image) return;
    else if (arrow && event.shiftKey) this.shiftWindow(...arrow.map((sign) => sign * 0.05));
    else if (arrow) this.pan(...arrow.map((sign) => sign * -40));
    else if (zoom) this.zoom(zoom);
    else if (event.key === "0") this.reset();
    else return;
    event.preventDefault();
  }

  listen() {
    const { canvas } = this;
    let last = null;
    new ResizeObserver(() => this.viewer.redraw()).observe(canvas);
    canvas.onkeydown = (event) => this.onKey(event);
    canvas.ondblclick = () => this.fit();
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => canvas.setPointerCapture((last = event).pointerId);
    canvas.onpointermove = (event) => {
      if (!this.image || !canvas.hasPointerCapture(event.pointerId)) return;
      const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
      last = event;
      if (this.viewer.panning || event.shiftKey || event.buttons > 1) this.pan(right, down);
      else if (right || down) this.shiftWindow(right / 300, down / 400);
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      const by = (event.deltaY || event.deltaX) * (event.deltaMode ? 30 : 1);
      if (event.shiftKey) this.turn(Math.sign(by));
      else if (this.image) this.zoom(Math.exp(-by / 500), event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2);
    };
    this.part(".item").onchange = ({ target }) => this.choose(target.selectedIndex);
    this.part(".frame").oninput = ({ target }) => this.choose(this.part(".item").selectedIndex, target.valueAsNumber);
    for (const name of ["centre", "width"]) {
      this.part(`.${name}`).onchange = ({ target }) => this.setWindow(target.value ? { ...this.linear, [name]: target.valueAsNumber } : this.window);
    }
    this.part(".preset").onchange = ({ target }) => {
      const [centre, width] = target.value.split(" ").map(Number);
      this.setWindow({ centre, width });
      target.value = "";
    };
    this.part(".invert").onclick = () => {
      this.inverted = !this.inverted;
      this.setWindow(this.window);
    };
    this.part(".actual").onclick = () => this.zoom(1 / this.scale);
    this.part(".reset").onclick = () => this.reset();
  }
}

/** The study's pane, and the priors' beside it. */
class Viewer {
  constructor() {
    this.current = new Pane(this, "current", "This study", "Drop a study's images anywhere on the page.");
    this.prior = new Pane(this, "prior", "Prior", "");
    this.prior.view = this.current.view;
    $("panes").append(this.current.element, this.prior.element);
    $("beside").onchange = () => this.arrange();
    $("link").onchange = ({ target }) => {
      this.prior.view = target.checked ? this.current.view : { ...this.current.view };
      this.redraw();
    };
    for (const id of ["drag-window", "drag-pan"]) {
      $(id).onclick = () => {
        this.panning = $("drag-pan").ariaPressed = id === "drag-pan";
        $("drag-window").ariaPressed = !this.panning;
        $("panes").classList.toggle("panning", this.panning);
      };
    }
  }

  list(images, priors) {
    this.current.list(images.map((file) => ({ file, label: file.name })));
    this.prior.list(priors.flatMap((files, n) => files.map((file) => ({ file, label: `${n + 1}: ${file.name}` }))));
    this.arrange();
  }

  arrange() {
    $("beside").hidden = !this.prior.items.length;
    this.prior.element.hidden = $("link").hidden = $("beside").hidden || !$("beside").control.checked;
  }

  redraw() {
    this.scheduled ??= requestAnimationFrame(() => {
      this.scheduled = null;
      this.current.draw();
      this.prior.draw();
    });
  }
}
