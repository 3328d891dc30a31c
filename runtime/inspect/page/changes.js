// What changed between two ticks, or two saves.
import { get } from "./api.js";
import { h, show } from "./dom.js";
import { count } from "./format.js";
import { empty, entityLink, menu, offset, pager, table } from "./parts.js";
import { addressWith, canControl, choice, choose, command, live, room } from "./state.js";

const PAGE = 100, MOST_CHARACTERS = 300;

/** Counting all changes is slow, so it is done once for each pair. */
let summary = { key: null };

const isSaves = () => live.session.kind === "saves";

/** The two sides as parameters, or null. A running world's newest tick moves too fast to compare. */
function sides() {
  if (isSaves()) return live.rooms.length > 1 ? { from: { room: live.rooms[0] }, to: { room: live.rooms[1] } } : null;
  if (!live.status.history.on || !(choice("tick") || live.status.paused)) return null;
  const tick = Number(choice("tick") ?? live.status.tick);
  return { from: { ...room(), tick: Number(choice("from") ?? tick - 1) }, to: { ...room(), tick } };
}

/** What the entity's panel compares with, or null. */
export function baseline() {
  const { from } = sides() ?? {};
  const { first, count: kept } = live.status.history;
  return from && (isSaves() ? choice("room") === live.rooms[1] : from.tick >= first && from.tick < first + kept) ? from : null;
}

function reasonForNothing() {
  if (isSaves()) return empty("One save", "To see differences, open two: ", h("code", {}, "weft open A B"), ".");
  const action = (text, ...rest) => canControl() && h("button", { class: "primary", onclick: () => command(...rest) }, text);
  if (!live.status.history.on) {
    return empty("The history is off", "With it on, you can go back through recent ticks and see what changed. It costs a snapshot in every tick. ",
      action("Keep history", "history", { on: true }));
  }
  return empty("Choose a tick", "Pause, or drag the slider below, to compare a tick with an earlier one. ", action("Pause", "pause"));
}

function toolbar({ from, to }) {
  if (isSaves()) return h("div", { class: "bar toolbar", "data-key": "toolbar" }, "From", h("strong", {}, from.room), "to", h("strong", {}, to.room));
  const { first, count: kept } = live.status.history;
  const ticks = Array.from({ length: kept }, (_, i) => [String(first + i), count(first + i)]);
  return h("div", { class: "bar toolbar", "data-key": "toolbar" },
    menu("From tick", [["", "the one before"], ...ticks], choice("from") ?? "", (tick) => choose({ from: tick || null, offset: null })),
    menu("To tick", ticks, String(to.tick), (tick) => choose({ tick, offset: null })));
}

const side = (json, kind) =>
  json === null ? h("span", { class: "note" }, "none") : h("span", { class: `value ${kind}` }, json.length > MOST_CHARACTERS ? `${json.slice(0, MOST_CHARACTERS)}…` : json);

async function differences({ from, to }) {
  const pair = { ...to, ...(isSaves() ? { from_room: from.room } : { from: from.tick }) };
  const key = JSON.stringify([pair, live.status.instance, !choice("tick") && live.status.version]);
  const page = await get("changes", { ...pair, path: choice("path"), offset: offset(), limit: PAGE, summary: Number(key !== summary.key) });
  if (page.summary) summary = { key, cut: page.cut, counts: Object.entries(page.summary).sort((a, b) => b[1] - a[1]) };
  if (!summary.counts.length && !page.changes.length) return empty("Nothing differs", "The two states are the same.");
  const filter = (path, text) => h("a", { class: "filter", href: addressWith({ path, offset: null }), "aria-current": path === choice("path") && "true" }, text);
  const link = (id) => (isSaves() ? h("a", { class: "id", href: addressWith({ entity: id, room: to.room }) }, id) : entityLink({ id }));
  return h("section", {},
    h("div", { class: "bar paths" }, filter(null, "All"), summary.counts.map(([path, number]) => filter(path, [path, " ", h("span", { class: "note" }, count(number))]))),
    summary.cut && h("p", { class: "note" }, "Only the first million changes are counted."),
    table(["Entity", "What", "Before", "After"], page.changes.map((change) =>
      [change.id && link(change.id), change.path, side(change.before, "before"), side(change.after, "after")])),
    pager({ size: PAGE, shown: page.changes.length, more: page.more }));
}

export async function refreshChanges(root) {
  const pair = sides();
  const explain = (error) => (error.status === 410 ? empty("No earlier tick", "The history does not reach back that far. Step on, or choose other ticks.") : Promise.reject(error));
  show(root, pair ? [toolbar(pair), await differences(pair).catch(explain)] : reasonForNothing());
}
