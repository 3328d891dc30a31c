// The picture of the world.
import { get, getBytes } from "./api.js";
import { byArchetype, byNumber, byPresence } from "./colours.js";
import { h, show } from "./dom.js";
import { count, entities } from "./format.js";
import { empty, menu } from "./parts.js";
import { Plot } from "./plot.js";
import { addressWith, choice, choose, live, moment } from "./state.js";

const SETTLE_MS = 120, MOST_ELEMENTS = 4, MOST_POINTS = 40000, PIXELS_A_POINT = 30;
const POSITION = ["space", "component", "x", "y"], COLOUR = ["colour_tag", "colour_component", "colour_field"];

let moving = null;

const plot = new Plot({
  onpick: (id) => choose({ entity: id }),
  onmove() {
    clearTimeout(moving);
    moving = setTimeout(() => {
      moving = null;
      const { camera } = plot;
      choose({ at: camera && [camera.x, camera.y, camera.span].map((number) => Number(number.toPrecision(10))).join("_") }, { replace: true });
    }, SETTLE_MS);
  },
});

const stage = h("div", { class: "stage", "data-key": "stage" }, plot.canvas,
  h("div", { class: "zoom" },
    h("button", { "aria-label": "Zoom in", onclick: () => plot.zoom(2) }, "+"),
    h("button", { "aria-label": "Zoom out", onclick: () => plot.zoom(0.5) }, "−"),
    h("button", { onclick: () => plot.move(null) }, "Fit")));

function numbersOf(type) {
  if (type.buffer || type.transient) return [];
  return type.fields.filter((field) => field.type !== "entity" && field.type !== "string").flatMap((field) =>
    field.count === 1 ? field.name : Array.from({ length: Math.min(field.count, MOST_ELEMENTS) }, (_, i) => `${field.name}[${i}]`));
}

/** Each is {text, axes, choices}. The likeliest comes first. */
function positionsOf(types) {
  const spaces = types.spaces.map(({ name, low }) => ({
    text: `${name} (space)`, axes: low.map((_, i) => [String(i), "xyz"[i]]), choices: { space: name, x: "0", y: "1" },
  }));
  const looksLikePlace = (name) => /pos|loc|trans|place|^at\b/i.test(name);
  const score = (type) => 4 * (type.entities > 0) + 2 * looksLikePlace(type.name) + numbersOf(type).some((name) => looksLikePlace(name) || name === "x");
  const components = types.components.filter((type) => numbersOf(type).length >= 2).sort((a, b) => score(b) - score(a));
  return spaces.concat(components.map((type) => {
    const names = numbersOf(type), first = Math.max(0, names.slice(0, -1).findIndex((name) => /(^|\.)x$|\[0\]$/.test(name)));
    return { text: type.name, axes: names.map((name) => [name, name]), choices: { component: type.name, x: names[first], y: names[first + 1] } };
  }));
}

const chosenOf = (names) => Object.fromEntries(names.map((name) => [name, choice(name)]));
const withNulls = (names, given) => Object.fromEntries(names.map((name) => [name, given[name] ?? null]));

function toolbar(types, positions, position, axes) {
  const colour = (given, text) => [JSON.stringify(withNulls(COLOUR, given)), text];
  const colours = [
    colour({}, "Archetype"),
    { group: "Tags", options: types.tags.map(({ name }) => colour({ colour_tag: name }, name)) },
    { group: "Fields", options: types.components.flatMap((type) =>
        numbersOf(type).map((field) => colour({ colour_component: type.name, colour_field: field }, `${type.name}.${field}`))) },
    { group: "Components", options: types.components.map(({ name }) => colour({ colour_component: name }, name)) },
  ];
  const place = (given) => choose({ ...withNulls(POSITION, given), at: null });
  return h("div", { class: "bar toolbar", "data-key": "toolbar" },
    menu("Position", positions.map((each, i) => [String(i), each.text]), String(positions.indexOf(position)), (i) => place(positions[i].choices)),
    position.axes.length > 2 && [
      menu("Across", position.axes, axes.x, (x) => place({ ...axes, x })),
      menu("Up", position.axes, axes.y, (y) => place({ ...axes, y })),
    ],
    menu("Colour", colours, JSON.stringify(chosenOf(COLOUR)), (value) => choose(JSON.parse(value))));
}

function parsePoints(buffer) {
  const start = new Uint8Array(buffer).indexOf(10) + 1;
  const head = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 0, start)));
  return { ...head, ids: new BigUint64Array(buffer, start, head.count), numbers: new Float32Array(buffer, start + 8 * head.count, 3 * head.count) };
}

function colouring(points) {
  const { colour_tag: tag, colour_component: component, colour_field: field } = chosenOf(COLOUR);
  if (field) return byNumber(points, `${component}.${field}`);
  return tag || component ? byPresence(points, tag ?? component) : byArchetype(points);
}

function caption({ total, inside, count: shown }) {
  if (!total) return "No active entity has this position.";
  if (shown < inside) return h("span", { class: "sample" }, `A sample: ${count(shown)} of ${entities(inside)}. Zoom in to see them all.`);
  return inside < total ? `${count(inside)} of ${entities(total)} are near this view.` : `All ${entities(total)} with this position.`;
}

function readCamera() {
  const [x, y, span] = (choice("at") ?? "").split("_").map(Number);
  return [x, y, span].every(Number.isFinite) && span > 0 ? { x, y, span } : null;
}

export async function refreshWorld(root) {
  const types = await get("types", moment());
  const positions = positionsOf(types);
  if (!positions.length || !live.status.entities && !choice("tick")) {
    const list = h("a", { href: addressWith({ view: "entities" }) }, "list the entities");
    show(root, live.status.entities
      ? empty("Nothing to draw", "A picture needs a space, or a component that declares two numeric fields. You can still ", list, ".")
      : empty("The world is empty", "Entities appear here as soon as they are spawned."));
    return;
  }
  const named = positions.find(({ choices }) => (choices.space ?? null) === choice("space") && (choices.component ?? null) === choice("component"));
  const position = named ?? positions[0];
  const axes = { ...position.choices, ...(named && choice("x") && choice("y") && chosenOf(["x", "y"])) };
  const bar = toolbar(types, positions, position, axes);
  // A colour from the address may be one that this world lacks.
  const colour = bar.lastChild.querySelector("[selected]") ? chosenOf(COLOUR) : null;
  if (!colour) choose(withNulls(COLOUR, {}), { replace: true });
  if (!moving) plot.camera = readCamera();
  const limit = Math.min(MOST_POINTS, Math.ceil((innerWidth * innerHeight) / PIXELS_A_POINT));
  const points = parsePoints(await getBytes("points", { ...moment(), ...axes, ...colour, limit, box: plot.box()?.join() }));
  const { colours, legend } = colouring(points);
  Object.assign(plot, { points: { ...points, colours }, selected: choice("entity") });
  show(root, bar, stage, h("div", { class: "legend", "data-key": "legend" }, h("span", { id: "caption" }, caption(points)), legend));
  plot.draw();
}
