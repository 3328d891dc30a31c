// The colours of points, and their legend.
import { h } from "./dom.js";
import { short } from "./format.js";
import { swatch } from "./parts.js";

const KINDS = ["#3f8cf0", "#f0803c", "#35b37e", "#e5508b", "#a578e8", "#d9b310", "#22b8cf", "#a9744f", "#86b83a", "#e0524d", "#5c6bd6", "#e59ac4"];
const RAMP = ["#4559d6", "#2f9fe0", "#2fbf9a", "#b5c72e", "#f59a23", "#e5484d"];
const GREY = "#8994a6";

const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
const pixel = ([red, green, blue], alpha = 255) => ((alpha << 24) | (blue << 16) | (green << 8) | red) >>> 0;
/** For points that lack what is being shown. They never cover the others. */
export const FAINT = pixel(channels(GREY), 110);

const SHADES = Array.from({ length: 256 }, (_, index) => {
  const place = (index / 256) * (RAMP.length - 1), [from, to] = RAMP.slice(Math.floor(place)).map(channels);
  return pixel(from.map((channel, i) => channel + (to[i] - channel) * (place % 1)));
});

/** An archetype keeps its colour when others come and go. */
const kindColours = new Map();

const entry = (colour, text) => h("span", { class: "key" }, swatch(colour), text);

function paint({ numbers, count }, colourOf) {
  const colours = new Uint32Array(count);
  for (let i = 0; i < count; i++) colours[i] = colourOf(numbers[3 * i + 2]) ?? FAINT;
  return colours;
}

// Each of these returns {colours, legend}.

export function byArchetype(points) {
  const colours = points.legend.map((names) => {
    const key = JSON.stringify(names);
    if (!kindColours.has(key)) kindColours.set(key, KINDS[kindColours.size % KINDS.length]);
    return kindColours.get(key);
  });
  const pixels = colours.map((colour) => pixel(channels(colour)));
  // What all have tells none apart.
  const telling = (names) => names.filter((name) => !points.legend.every((others) => others.includes(name)));
  return {
    colours: paint(points, (number) => pixels[number]),
    legend: points.legend.map((names, i) => entry(colours[i], (telling(names).length ? telling(names) : names).join(" "))),
  };
}

export function byPresence(points, name) {
  const marked = pixel(channels(KINDS[1]));
  return { colours: paint(points, (number) => (number ? marked : null)), legend: [entry(KINDS[1], name), entry(GREY, "the rest")] };
}

export function byNumber(points, name) {
  let low = Infinity, high = -Infinity, lacking = false;
  for (let i = 2; i < points.numbers.length; i += 3) {
    const number = points.numbers[i];
    if (number < low) low = number;
    if (number > high) high = number;
    lacking ||= Number.isNaN(number);
  }
  const ramp = h("i", { class: "swatch ramp", style: { background: `linear-gradient(to right, ${RAMP})` } });
  return {
    colours: paint(points, (number) => SHADES[Math.floor((255 * (number - low)) / (high - low || 1))]),
    legend: [low <= high && h("span", { class: "key" }, `${name}: ${short(low)}`, ramp, short(high)), lacking && entry(GREY, `no ${name}`)],
  };
}
