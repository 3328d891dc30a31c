// Recent ticks' times, as a small chart.
import { h } from "./dom.js";
import { duration } from "./format.js";

const TICKS = 240, HEIGHT = 100;

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** `limit`, if the times come near it, is drawn as a line. */
export function chart(label, times, limit = Infinity) {
  const sorted = times.toSorted((a, b) => a - b), most = sorted.at(-1) ?? 0;
  const summary = times.length ? `median ${duration(sorted[sorted.length >> 1])}, most ${duration(most)}` : "no ticks yet";
  const top = 1.1 * (most > limit / 2 ? Math.max(most, limit) : most) || 1, first = TICKS - times.length;
  const y = (time) => (HEIGHT * (1 - time / top)).toFixed(1);
  const steps = times.map((time, i) => `V${y(time)}H${first + i + 1}`).join("");
  return h("figure", { class: "chart" },
    h("figcaption", {}, label, h("span", { class: "note" }, summary)),
    shape("svg", { viewBox: `0 0 ${TICKS} ${HEIGHT}`, preserveAspectRatio: "none", role: "img", "aria-label": `${label}: ${summary}` },
      shape("path", { class: "area", d: `M${first} ${HEIGHT}${steps}V${HEIGHT}Z` }),
      shape("path", { class: "limit", d: limit < top ? `M0 ${y(limit)}H${TICKS}` : "" })));
}

/** The charts of a status, or of a room in a list. */
export const charts = (room) => [
  chart("Tick time", room.tick_ns, room.period_ns),
  room.lateness_ns && chart("Lateness", room.lateness_ns, room.period_ns),
];
