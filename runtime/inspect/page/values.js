// Values as rows of fields. Numbers past 2^53 arrive as strings, and stay strings.
import { h } from "./dom.js";
import { count, counted } from "./format.js";
import { entityLink } from "./parts.js";

const SHOWN_ELEMENTS = 100;

/** Undoes the nesting of names such as "at.x" and "slots[2].item". Gives [field, value] pairs. */
export function fieldsOf(type, value, path = "") {
  const field = type.fields.find((each) => each.name === path);
  if (field) return [[field, value]];
  if (value === null || typeof value !== "object") return [[{ name: "", type: "bytes" }, value]];
  return Object.entries(value).flatMap(([key, inner]) =>
    fieldsOf(type, inner, Array.isArray(value) ? `${path}[${key}]` : path ? `${path}.${key}` : key));
}

export function textOf(value) {
  if (Array.isArray(value)) return value.map(textOf).join(", ");
  return Object.is(value, -0) ? "-0.0" : String(value ?? "none");
}

/** The JSON for what was typed into a field. */
export function jsonOf(field, text) {
  if (field.type === "string" || field.type === "bytes") return JSON.stringify(text);
  const element = (word) => {
    if (field.type === "entity") return /^(none|null|0|)$/.test(word) ? "null" : JSON.stringify(word);
    const digits = word.replace(/^\+/, "").replace(/^(-?)\./, "$10.").replace(/\.$/, "").replace(/^(-?)0+(?=\d)/, "$1");
    if (/^-?\d{16,}$/.test(digits)) return field.type[0] === "f" ? `${digits}.0` : `"${digits}"`;
    return /^(true|false|-?\d+(\.\d+)?(e[-+]?\d+)?)$/i.test(digits) ? digits.toLowerCase() : JSON.stringify(word);
  };
  return field.count > 1 ? `[${text.split(",").map((word) => element(word.trim()))}]` : element(text.trim());
}

/** References become links. */
export function valueView(field, value) {
  if (field.type !== "entity") return h("span", { class: "value" }, textOf(value));
  const all = [value].flat(), ids = all.filter(Boolean);
  return h("span", { class: "value links" }, ids.map((id) => entityLink({ id })),
    ids.length < all.length && h("span", { class: "note" }, ids.length ? `and ${all.length - ids.length} empty` : "none"));
}

/** A value on one line. */
export const inline = (type, value) =>
  h("span", { class: "inline" }, fieldsOf(type, value).map(([field, inner]) =>
    h("span", {}, h("span", { class: "note" }, field.name), " ", valueView(field, inner))));

/** `entry` has the value, or says that it is omitted. `row` draws the value of one field. */
export function valueBlock(type, entry, row = valueView) {
  if (entry.omitted) return h("p", { class: "note" }, "Too large to show", entry.length ? `: ${counted(entry.length, "element")}.` : ".");
  if (type.transient) return h("p", { class: "note" }, "Transient, so snapshots do not have its value.");
  if (type.buffer && Array.isArray(entry.value)) {
    return [
      h("ol", { start: 0, class: "elements" }, entry.value.slice(0, SHOWN_ELEMENTS).map((element) => h("li", {}, inline(type, element)))),
      entry.length > SHOWN_ELEMENTS && h("p", { class: "note" }, `The first ${SHOWN_ELEMENTS} of ${count(entry.length)}.`),
      !entry.length && h("p", { class: "note" }, "Empty."),
    ];
  }
  return fieldsOf(type, entry.value).map(([field, value]) =>
    h("div", { class: "field", "data-key": field.name },
      h("span", { class: "name", title: field.type }, field.name || "bytes"), row(field, value)));
}
