// The image viewer.
const WHEEL_STEP = 30; // A touchpad's pixels to one slice. A mouse's notch is more, and is one slice too.
const BOX_COLOUR = "#ffd400";
const MOST_ZOOM = 64;
const NARROW = 20; // A narrower window is given with decimals.
const fitted = () => ({ zoom: 1, x: 0.5, y: 0.5 }); // x and y: the point at the centre, as shares of the image.
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** Shows one image of a list of stacks. `view` is its zoom and pan; `window` is null while it has the file's own. */
class Pane {
  constructor(viewer, id, title, empty) {
    Object.assign(this, { viewer, empty, items: [], file: null, frame: 0, image: null, kept: new KeptImages(), wheeled: 0, view: fitted(), window: null, inverted: false });
    this.element = Object.assign(copyOf("pane"), { id });
    this.part("b").textContent = title;
    this.canvas = Object.assign(this.part("canvas"), { ariaLabel: title });
    this.picture = document.createElement("canvas"); // The whole image, windowed.
    this.listen();
    this.choose(0);
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  /** `stacks` are as `stacksOf` makes them. The chosen image stays if it is still among them. */
  list(stacks) {
    const unchanged = ({ label, files }, { label: was, files: had }) => label === was && files.length === had.length && files.every((file, n) => file === had[n]);
    if (stacks.length === this.items.length && stacks.every((stack, n) => unchanged(stack, this.items[n]))) return;
    this.items = stacks;
    this.kept.keepOnly(new Set(stacks.flatMap(({ files }) => files)));
    this.part(".item").replaceChildren(...stacks.map(({ label }) => make("option", {}, label)));
    const place = stacks.findIndex(({ files }) => files.includes(this.file));
    this.choose(Math.max(0, place), stacks[place]?.sliceOf(this));
  }

  /** The chosen stack. */
  get item() {
    return this.items[this.part(".item").selectedIndex];
  }

  /** Chooses a stack, and one of its slices. */
  choose(place, slice = this.items[place]?.start) {
    this.part(".item").selectedIndex = place;
    this.part(".item").title = this.item?.label ?? "";
    Object.assign(this, { slice }, this.item?.at(slice) ?? { file: null, frame: 0 });
    const count = this.item?.count ?? 1;
    this.part(".scroll").hidden = count < 2;
    Object.assign(this.part(".frame"), { max: count - 1, value: slice });
    this.load();
  }

  /** Goes to a slice of the chosen stack, or to its nearer end. */
  scrollTo(slice) {
    this.choose(this.part(".item").selectedIndex, clamp(slice, 0, this.item.count - 1));
  }

  /** Goes to the next or the previous slice, and from a stack's end to the next stack. */
  turn(by) {
    const place = this.part(".item").selectedIndex;
    if (this.slice + by >= 0 && this.slice + by < this.item?.count) this.scrollTo(this.slice + by);
    else if (this.items[place + by]) this.choose(place + by);
  }

  /** Shows the chosen frame, or fetches it, one request at a time. No image stays up under another stack's name. */
  async load() {
    const { file, frame, loading } = this;
    if (loading?.started && !this.item?.files.includes(loading.file)) loading.abort();
    const kept = this.kept.find(file, frame);
    if (kept) return kept === this.image ? this.caption() : this.show(kept);
    if (!this.item?.files.includes(this.image?.file)) this.show(null, file ? "Reading…" : this.empty);
    if (!file || loading) return;
    const request = (this.loading = Object.assign(new AbortController(), { file }));
    try {
      for await (const image of readPixels(file, frame, request.signal)) {
        request.started = true;
        if (!this.element.isConnected) return request.abort();
        if (this.items.some(({ files }) => files.includes(file))) this.kept.add(image);
        this.load();
      }
    } catch (error) {
      // An answer that broke off is asked for again, from the frame that is wanted.
      if (!request.started && file === this.file && frame === this.frame) return this.show(null, error.message, true);
    } finally {
      this.loading = null;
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
    [...this.part(".edges").children].forEach((edge, n) => (edge.textContent = image?.edges[n] ?? ""));
    this.caption();
    this.setWindow(this.window);
  }

  /** Numbers the slice that is on view, which the chosen one replaces only once it has come. */
  caption() {
    const { item, image } = this;
    this.part(".count").value = item ? `${item.noun} ${(image ? item.sliceOf(image) : this.slice) + 1} of ${item.count}` : "";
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
    const [x, y] = [Math.round(canvas.width / 2 - view.x * width), Math.round(canvas.height / 2 - view.y * height)];
    context.drawImage(this.picture, x, y, Math.round(width), Math.round(height));
    Object.assign(context, { strokeStyle: BOX_COLOUR, fillStyle: BOX_COLOUR, lineWidth: 2 * devicePixelRatio, font: `${13 * devicePixelRatio}px sans-serif` });
    for (const { file, frame, label, left, top, right, bottom } of this.viewer.boxesShown) {
      if (file !== image.file || frame !== image.frame) continue;
      context.strokeRect(x + left * width, y + top * height, (right - left) * width, (bottom - top) * height);
      context.fillText(label, x + left * width, Math.max(y + top * height - 4 * devicePixelRatio, 14 * devicePixelRatio));
    }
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
    // An image that fits has nowhere to pan to, so Up and Down are free to scroll.
    const arrows = event.shiftKey || this.view.zoom > 1 ? {} : { ArrowUp: this.slice - 1, ArrowDown: this.slice + 1 };
    const slice = { Home: 0, End: Infinity, ...arrows }[event.key];
    if (turn) this.turn(turn);
    else if (slice !== undefined && this.item?.count > 1) this.scrollTo(slice);
    else if (!this.image) return;
    else if (arrow && event.shiftKey) this.shiftWindow(...arrow.map((sign) => sign * 0.05));
    else if (arrow) this.pan(...arrow.map((sign) => sign * -40));
    else if (zoom) this.zoom(zoom);
    else if (event.key === "0") this.reset();
    else return;
    event.preventDefault();
  }

  wheel(by) {
    this.wheeled = by + (by * this.wheeled > 0 ? this.wheeled : 0);
    if (Math.abs(this.wheeled) < WHEEL_STEP) return;
    this.wheeled = 0;
    this.scrollTo(this.slice + Math.sign(by));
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
      else if (this.item?.count > 1 && !event.ctrlKey && !event.metaKey) this.wheel(by);
      else if (this.image) this.zoom(Math.exp(-by / 500), event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2);
    };
    this.part(".item").onchange = ({ target }) => this.choose(target.selectedIndex);
    this.part(".frame").oninput = ({ target }) => this.scrollTo(target.valueAsNumber);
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
  /** The draft's: each has a `file`, a `frame` from 0, a `label`, and edges. */
  boxes = [];

  constructor() {
    this.current = new Pane(this, "current", "This study", "Drop a study's images anywhere on the page.");
    this.prior = new Pane(this, "prior", "Prior", "");
    this.prior.view = this.current.view;
    $("panes").append(this.current.element, this.prior.element);
    $("beside").onchange = () => this.arrange();
    $("boxes").onchange = () => this.redraw();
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
    this.current.list(stacksOf(images));
    this.prior.list(priors.flatMap((files, n) => stacksOf(files, `${n + 1}: `)));
    const scrolls = [this.current, this.prior].some(({ items }) => items.some(({ count }) => count > 1));
    $("hint").textContent = scrolls ? "The wheel scrolls. With Ctrl it zooms." : "The wheel zooms. A double click fits.";
    this.arrange();
  }

  mark(boxes) {
    this.boxes = boxes;
    $("boxes").hidden = !boxes.length;
    this.redraw();
  }

  get boxesShown() {
    return this.boxes.length && $("boxes").control.checked ? this.boxes : [];
  }

  /** Brings up the image that a box is on. */
  goTo(box) {
    const place = this.current.items.findIndex(({ files }) => files.includes(box.file));
    this.current.choose(place, this.current.items[place].sliceOf(box));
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
