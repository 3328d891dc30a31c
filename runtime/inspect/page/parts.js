// Pieces that several views use.
import { h } from "./dom.js";
import { count } from "./format.js";
import { addressWith, choice, choose } from "./state.js";

export const empty = (heading, ...text) => h("div", { class: "empty" }, h("h2", {}, heading), h("p", {}, text));

export const section = (heading, note, ...content) =>
  h("section", { "data-key": heading }, h("h2", {}, heading), note && h("p", { class: "note" }, note), content);

/** A heading that starts with ">" is that of a column of numbers. Each row is an array of cells. */
export function table(headings, rows) {
  const kind = (column) => ({ class: headings[column].startsWith(">") ? "number" : null });
  return h("div", { class: "scroll" },
    h("table", {},
      h("thead", {}, h("tr", {}, headings.map((text, column) => h("th", kind(column), text.replace(/^>/, ""))))),
      h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell, column) => h("td", kind(column), cell)))))));
}

export function entityLink({ id, name }) {
  return h("a", { href: addressWith({ entity: id }), class: name ? null : "id", "aria-current": id === choice("entity") && "true" }, name ?? id);
}

export const chips = (names, kind = "") => names.map((name) => h("span", { class: `chip ${kind}` }, name));

export const swatch = (background) => h("i", { class: "swatch", style: { background } });

export const meter = (share, background = "") =>
  h("span", { class: "meter" }, h("i", { style: { width: `${100 * (share || 0)}%`, background } }));

export const offset = () => Math.max(0, parseInt(choice("offset")) || 0);

/** `total` may be unknown. */
export function pager({ size, shown, more, total }) {
  const first = offset();
  if (!first && !more) return null;
  const button = (text, to, disabled) => h("button", { disabled, onclick: () => choose({ offset: to || null }) }, text);
  return h("div", { class: "bar pager", "data-key": "pager" },
    button("Previous", Math.max(0, first - size), !first),
    h("span", { class: "note" }, shown ? `${count(first + 1)} to ${count(first + shown)}` : "Past the end", total ? ` of ${count(total)}` : ""),
    button("Next", first + size, !more));
}

/** Each option is [value, text], or {group, options}. */
export function menu(label, options, value, onchange) {
  const option = (entry) => entry.group
    ? entry.options.length > 0 && h("optgroup", { label: entry.group }, entry.options.map(option))
    : h("option", { value: entry[0], selected: entry[0] === value }, entry[1]);
  return h("label", { "data-key": label }, h("span", { class: "note" }, label),
    h("select", { onchange: (event) => onchange(event.target.value) }, options.map(option)));
}
