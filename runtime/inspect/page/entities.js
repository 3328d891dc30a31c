// The search for entities, and their hierarchy.
import { get } from "./api.js";
import { h, show } from "./dom.js";
import { count, counted, entities, sentence } from "./format.js";
import { chips, empty, entityLink, menu, offset, pager, table } from "./parts.js";
import { addressWith, choice, choices, choose, live, moment } from "./state.js";

const PAGE = 50, MOST_OPEN = 30;

/** The ids of the tree's open branches. */
const open = new Set();

const narrow = (changes, options) => choose({ ...changes, offset: null }, options);

function toolbar(types) {
  const names = (list) => list.map(({ name }) => [name, name]);
  const options = [["", "Add…"], { group: "Components", options: names(types.components) }, { group: "Tags", options: names(types.tags) }];
  const adder = (label, key) => menu(label, options, "", (name) => {
    document.activeElement.value = "";
    if (name) narrow({ [key]: [...new Set([...choices(key), name])] });
  });
  const filters = (key) => choices(key).map((name) =>
    h("button", { class: "filter", title: "Remove", onclick: () => narrow({ [key]: choices(key).filter((other) => other !== name) }) }, `${key} ${name} ✕`));
  const mode = (text, parent) => h("a", { href: addressWith({ parent, offset: null }), "aria-current": Boolean(parent) === Boolean(choice("parent")) && "true" }, text);
  return h("div", { class: "bar toolbar", "data-key": "toolbar" },
    h("input", {
      id: "search", type: "search", placeholder: "Name or id", "aria-label": "Name or id", value: choice("text") ?? "",
      oninput: (event) => narrow({ text: event.target.value.trim() || null, parent: null }, { replace: true }),
    }),
    adder("With", "with"), adder("Without", "without"), filters("with"), filters("without"),
    h("span", { class: "switch" }, mode("List", null), mode("Hierarchy", "none")));
}

function toggle(id) {
  if (!open.delete(id)) open.add(id);
  if (open.size > MOST_OPEN) open.delete(open.values().next().value);
  live.refresh();
}

async function rowsOf(list, depth) {
  const rows = [], isTree = Boolean(choice("parent"));
  for (const entity of list) {
    const isOpen = isTree && entity.children > 0 && open.has(entity.id);
    const opener = entity.children
      ? h("button", { class: "opener quiet", "aria-expanded": String(isOpen), "aria-label": counted(entity.children, "child", "children"), onclick: () => toggle(entity.id) }, isOpen ? "▾" : "▸")
      : h("span", { class: "opener" });
    const indented = (steps, ...content) => h("div", { class: "branch", style: { paddingLeft: `${20 * steps}px` } }, content);
    rows.push([
      indented(depth, isTree && opener, entityLink(entity), entity.name && h("span", { class: "id note" }, entity.id)),
      [!entity.active && chips(["inactive"], "warning"), chips(entity.components), chips(entity.tags, "tag")],
    ]);
    if (!isOpen) continue;
    const children = await get("entities", { ...moment(), parent: entity.id, limit: PAGE });
    rows.push(...(await rowsOf(children.entities, depth + 1)));
    const all = h("a", { href: addressWith({ parent: entity.id, offset: null }) }, `All ${count(children.total)} children`);
    if (children.total > PAGE) rows.push([indented(depth + 2, all), ""]);
  }
  return rows;
}

async function results(filter) {
  const found = await get("entities", { ...moment(), ...filter, offset: offset(), limit: PAGE });
  const isFiltered = filter.text || filter.with.length || filter.without.length;
  if (!found.total && isFiltered) return empty("No entity matches", "Try part of a name, a whole id such as 0x100000003, or fewer filters.");
  if (!found.total) return filter.parent ? empty("No hierarchy here", "Entities appear here once they have a name or a parent.") : empty("The world is empty", "Entities appear here as soon as they are spawned.");
  const below = filter.parent === "none" ? " at the top" : filter.parent && [" under ", entityLink({ id: filter.parent })];
  return h("section", {},
    h("p", { class: "note", id: "total" }, entities(found.total), below),
    table(["Entity", "Components and tags"], await rowsOf(found.entities, 0)),
    pager({ size: PAGE, shown: found.entities.length, more: offset() + PAGE < found.total, total: found.total }));
}

export async function refreshEntities(root) {
  const filter = { text: choice("text"), parent: choice("parent"), with: choices("with"), without: choices("without") };
  const explain = (error) => (error.status === 404 ? empty("No entity matches", sentence(error.message)) : Promise.reject(error));
  const [types, found] = await Promise.all([get("types", moment()), results(filter).catch(explain)]);
  show(root, toolbar(types), found);
}
