// A canvas of points that pans and zooms. Points go straight into its pixels, since there are tens
// of thousands.
import { FAINT } from "./colours.js";
import { h } from "./dom.js";
import { short } from "./format.js";

const PICK_PIXELS = 14, DRAG_PIXELS = 4, LEAST_SCALE = 1e-36, MOST_SCALE = 1e12;

export class Plot {
  /** {ids, numbers, colours, origin, bounds, count}, or null. */
  points = null;
  /** The middle, and the canvas's shorter side in the world's units. Null fits all points. */
  camera = null;
  selected = null;
  #fitted = null;
  #pointers = new Map();
  #travelled = 0;
  #queued = false;
  #image = null;
  #boxShape = 1;

  constructor({ onmove, onpick }) {
    Object.assign(this, { onmove, onpick });
    this.canvas = h("canvas", {
      tabindex: 0, role: "application",
      "aria-label": "The world. Arrows pan, plus and minus zoom, and Enter picks the entity in the middle.",
      onpointerdown: (event) => this.#press(event), onpointermove: (event) => this.#drag(event),
      onpointerup: (event) => this.#release(event), onpointercancel: (event) => this.#pointers.delete(event.pointerId),
      onkeydown: (event) => this.#key(event), onfocus: () => this.draw(), onblur: () => this.draw(),
    });
    this.canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.offsetX, event.offsetY);
    }, { passive: false });
    new ResizeObserver(() => this.#resize()).observe(this.canvas);
  }

  /** A fit is kept while the bounds stay much the same, so that the picture does not tremble. */
  #fit() {
    const [x0, y0, x1, y1] = this.points?.bounds ?? [0, 0, 0, 0];
    const width = this.canvas.clientWidth || 1, height = this.canvas.clientHeight || 1;
    const span = 1.12 * Math.min(width, height) * Math.max((x1 - x0) / width, (y1 - y0) / height) || 10;
    const fit = { x: (x0 + x1) / 2, y: (y0 + y1) / 2, span }, old = this.#fitted;
    if (!old || ["x", "y", "span"].some((key) => Math.abs(fit[key] - old[key]) > 0.05 * span)) this.#fitted = fit;
    return this.#fitted;
  }

  #view() {
    const { x, y, span } = this.camera ?? this.#fit();
    const width = this.canvas.clientWidth || 1, height = this.canvas.clientHeight || 1;
    return { x, y, span, width, height, scale: Math.min(width, height) / span };
  }

  /** What is in sight, with a margin to pan into; or null for everything. */
  box() {
    if (!this.camera) return null;
    const { x, y, width, height, scale } = this.#view();
    this.#boxShape = width / height;
    const dx = (0.6 * width) / scale, dy = (0.6 * height) / scale;
    return [x - dx, y - dy, x + dx, y + dy];
  }

  /** With another shape, the last box may no longer cover what is in sight. */
  #resize() {
    const { width, height } = this.#view();
    this.draw();
    if (this.camera && this.canvas.isConnected && Math.abs(width / height / this.#boxShape - 1) > 0.15) this.onmove();
  }

  move(camera) {
    this.camera = camera;
    this.draw();
    this.onmove();
  }

  #pan(dx, dy) {
    const { x, y, span, scale } = this.#view();
    this.move({ x: x - dx / scale, y: y + dy / scale, span });
  }

  zoom(factor, left = this.canvas.clientWidth / 2, top = this.canvas.clientHeight / 2) {
    const { x, y, span, width, height, scale } = this.#view();
    if (scale * factor < LEAST_SCALE || scale * factor > MOST_SCALE) return;
    const shift = (1 - 1 / factor) / scale;
    this.move({ x: x + (left - width / 2) * shift, y: y - (top - height / 2) * shift, span: span / factor });
  }

  #press(event) {
    this.canvas.setPointerCapture(event.pointerId);
    if (!this.#pointers.size) this.#travelled = 0;
    this.#pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
  }

  #drag({ pointerId, offsetX: x, offsetY: y }) {
    const from = this.#pointers.get(pointerId);
    if (!from) return;
    const other = [...this.#pointers.values()].find((each) => each !== from);
    this.#pointers.set(pointerId, [x, y]);
    this.#travelled += Math.hypot(x - from[0], y - from[1]);
    if (other) {
      const apart = (a, b) => Math.hypot(a - other[0], b - other[1]) || 1;
      this.zoom(apart(x, y) / apart(...from), ...other);
    } else if (this.#travelled > DRAG_PIXELS) {
      this.#pan(x - from[0], y - from[1]);
    }
  }

  #release(event) {
    const pressed = this.#pointers.delete(event.pointerId);
    if (pressed && this.#travelled <= DRAG_PIXELS) this.#pick(event.offsetX, event.offsetY, PICK_PIXELS);
  }

  #key(event) {
    const { width, height } = this.#view(), step = 60;
    const action = {
      ArrowLeft: () => this.#pan(step, 0), ArrowRight: () => this.#pan(-step, 0),
      ArrowUp: () => this.#pan(0, step), ArrowDown: () => this.#pan(0, -step),
      "+": () => this.zoom(1.5), "=": () => this.zoom(1.5), "-": () => this.zoom(1 / 1.5),
      0: () => this.move(null), Enter: () => this.#pick(width / 2, height / 2, Infinity),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  /** A point's place in pixels is left + x * scale, and top - y * scale. */
  #projection(ratio) {
    const { x, y, width, height, scale } = this.#view(), [x0, y0] = this.points.origin;
    return { left: ratio * (width / 2 + (x0 - x) * scale), top: ratio * (height / 2 - (y0 - y) * scale), scale: ratio * scale };
  }

  #pick(x, y, reach) {
    if (!this.points) return;
    const { left, top, scale } = this.#projection(1), { numbers, count, ids } = this.points;
    let nearest = -1;
    for (let i = 0; i < count; i++) {
      const distance = Math.hypot(left + numbers[3 * i] * scale - x, top - numbers[3 * i + 1] * scale - y);
      if (distance < reach) [nearest, reach] = [i, distance];
    }
    this.onpick(nearest < 0 ? null : `0x${ids[nearest].toString(16)}`);
  }

  draw() {
    if (this.#queued) return;
    this.#queued = true;
    requestAnimationFrame(() => {
      this.#queued = false;
      if (this.canvas.clientWidth && this.canvas.clientHeight) this.#paint();
    });
  }

  #paint() {
    const canvas = this.canvas, ratio = Math.min(devicePixelRatio, 2), context = canvas.getContext("2d");
    const width = Math.round(canvas.clientWidth * ratio), height = Math.round(canvas.clientHeight * ratio);
    if (this.#image?.width !== width || this.#image.height !== height) {
      Object.assign(canvas, { width, height });
      this.#image = new ImageData(width, height);
    }
    const pixels = new Uint32Array(this.#image.data.buffer).fill(0);
    if (this.points) this.#paintPoints(pixels, width, height, ratio);
    context.putImageData(this.#image, 0, 0);
    context.setTransform(ratio, 0, 0, ratio, 0, 0);
    if (!this.points) return;
    this.#paintGrid(context);
    this.#paintMarks(context);
  }

  #paintPoints(pixels, width, height, ratio) {
    const { left, top, scale } = this.#projection(ratio), { numbers, colours, count } = this.points;
    const size = Math.round(ratio * Math.min(9, Math.max(1.5, Math.sqrt(width * height / (count + 1)) / ratio / 3)));
    const dot = [], middle = (size - 1) / 2;
    for (let y = 0; y < size; y++) {
      for (let x = 0; x < size; x++) if (Math.hypot(x - middle, y - middle) <= size / 2) dot.push(y * width + x);
    }
    for (let i = 0; i < count; i++) {
      const x = Math.floor(left + numbers[3 * i] * scale - middle), y = Math.floor(top - numbers[3 * i + 1] * scale - middle);
      if (!(x >= 0 && y >= 0 && x <= width - size && y <= height - size)) continue;
      for (let j = 0; j < dot.length; j++) {
        const at = y * width + x + dot[j];
        if (colours[i] !== FAINT || !pixels[at]) pixels[at] = colours[i];
      }
    }
  }

  #paintGrid(context) {
    const { x, y, width, height, scale } = this.#view(), style = getComputedStyle(this.canvas);
    const decade = 10 ** Math.floor(Math.log10(100 / scale));
    const step = decade * ([1, 2, 5].find((times) => times * decade * scale >= 100) ?? 10);
    const label = (value) => (step >= 1 ? short(value) : value.toFixed(Math.min(20, -Math.floor(Math.log10(step)))));
    const lines = (middle, pixels) => {
      const first = Math.ceil((middle - pixels / 2 / scale) / step);
      return Array.from({ length: Math.ceil(pixels / scale / step) }, (_, i) => (first + i) * step);
    };
    context.font = "11px system-ui, sans-serif";
    context.fillStyle = style.caretColor;
    context.strokeStyle = style.borderTopColor;
    context.lineWidth = 1;
    context.beginPath();
    for (const value of lines(x, width)) {
      const left = Math.round(width / 2 + (value - x) * scale) + 0.5;
      context.moveTo(left, 0);
      context.lineTo(left, height);
      context.fillText(label(value), left + 4, height - 5);
    }
    for (const value of lines(y, height)) {
      const top = Math.round(height / 2 - (value - y) * scale) + 0.5;
      context.moveTo(0, top);
      context.lineTo(width, top);
      if (top < height - 16) context.fillText(label(value), 4, top - 4);
    }
    context.stroke();
  }

  /** Rings the selected entity, and for the keyboard crosses the middle. */
  #paintMarks(context) {
    const { left, top, scale } = this.#projection(1), { numbers, ids } = this.points, { width, height } = this.#view();
    const index = /^(0x[\da-f]+|\d+)$/i.test(this.selected ?? "") ? ids.indexOf(BigInt(this.selected)) : -1;
    context.strokeStyle = getComputedStyle(this.canvas).color;
    context.lineWidth = 2;
    context.beginPath();
    if (index >= 0) context.arc(left + numbers[3 * index] * scale, top - numbers[3 * index + 1] * scale, 10, 0, 2 * Math.PI);
    if (this.canvas.matches(":focus-visible")) {
      context.rect(width / 2 - 7, height / 2, 14, 0);
      context.rect(width / 2, height / 2 - 7, 0, 14);
    }
    context.stroke();
  }
}
