// The panel of the chosen entity. What has been typed into a field stays until Enter or Escape.
import { ApiError, get, post } from "./api.js";
import { baseline } from "./changes.js";
import { h, show } from "./dom.js";
import { count, counted, sentence } from "./format.js";
import { chips, entityLink } from "./parts.js";
import { addressWith, canControl, choice, choose, live, moment, room } from "./state.js";
import { fieldsOf, inline, jsonOf, textOf, valueBlock, valueView } from "./values.js";

/** By field: {text, mistake}. */
const drafts = new Map();
let draftsOwner;

async function apply(id, component, field, input) {
  const key = input.dataset.field, text = input.value, json = jsonOf(field, text);
  const value = field.name ? `{${JSON.stringify(field.name)}: ${json}}` : json;
  try {
    await post("edit", room(), `{"id": "${id}", "component": ${JSON.stringify(component.name)}, "value": ${value}}`);
    if (input.value === text) {
      drafts.delete(key);
      input.closest("section").focus({ preventScroll: true });
    }
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    drafts.set(key, { text, mistake: error.message });
  }
  live.refresh();
}

function editor(id, component, field, value) {
  const key = `${component.name}.${field.name}`, draft = drafts.get(key);
  const attributes = { "aria-label": key, "data-field": key, "aria-invalid": Boolean(draft?.mistake) && "true" };
  const words = field.count === 1 && (field.type === "bool" ? ["false", "true"] : field.enumerators);
  const submit = (event) => apply(id, component, field, event.target);
  const onkeydown = (event) => {
    if (event.key === "Enter") submit(event);
    if (event.key !== "Escape") return;
    drafts.delete(key);
    event.target.closest("section").focus({ preventScroll: true });
    live.refresh();
  };
  return [
    words
      ? h("select", { ...attributes, onchange: submit },
          [...new Set([...words, textOf(value)])].map((word) => h("option", { selected: word === textOf(value) }, word)))
      : h("input", {
          ...attributes, value: draft?.text ?? textOf(value), class: draft && "draft", spellcheck: "false", autocomplete: "off",
          onkeydown, oninput: (event) => drafts.set(key, { text: event.target.value }),
        }),
    field.type === "entity" && [value].flat().some(Boolean) && valueView(field, value),
    draft?.mistake && h("p", { class: "mistake", role: "alert" }, draft.mistake),
    draft && !draft.mistake && h("p", { class: "note" }, "Enter applies it, and Esc drops it."),
  ];
}

function componentView(id, component, earlier) {
  const editable = component.editable && canControl() && !choice("tick");
  const old = earlier?.components.find((each) => each.name === component.name);
  const before = new Map(old && !old.omitted && !old.buffer ? fieldsOf(old, old.value).map(([field, value]) => [field.name, textOf(value)]) : []);
  const row = (field, value) => [
    editable && !(field.type === "string" && Array.isArray(value)) ? editor(id, component, field, value) : valueView(field, value),
    before.has(field.name) && before.get(field.name) !== textOf(value) && h("p", { class: "was", "data-key": "was" }, `was ${before.get(field.name)}`),
  ];
  return h("section", { "data-key": component.name, tabindex: -1 },
    h("h3", {}, component.name, !component.enabled && chips(["disabled"], "warning"), earlier && !old && chips(["new"], "warning")),
    valueBlock(component, component, row));
}

const relationView = (relation) =>
  h("section", { "data-key": `relation ${relation.name}` },
    h("h3", {}, relation.name, chips([counted(relation.count, "pair")])),
    relation.pairs.map((pair) =>
      h("div", { class: "field" }, h("span", { class: "name" }, pair.outgoing ? "to" : "from"),
        h("span", {}, entityLink(pair), " ", "value" in pair && inline(relation, pair.value)))),
    relation.count > relation.pairs.length && h("p", { class: "note" }, `The first ${count(relation.pairs.length)}.`));

function details(entity, earlier) {
  const [markers, valued] = [true, false].map((blank) => entity.components.filter((each) => (!each.size && !each.transient) === blank));
  const children = addressWith({ view: "entities", parent: entity.id, text: null, with: null, offset: null });
  return [
    h("div", { class: "about", "data-key": "about" },
      entity.ancestors.length > 0 && h("p", {}, "In ", entity.ancestors.toReversed().map((each, index) => [index > 0 && " / ", entityLink(each)])),
      entity.children > 0 && h("p", {}, h("a", { href: children }, counted(entity.children, "child", "children"))),
      h("p", {}, !entity.active && chips(["inactive"], "warning"),
        chips(markers.map((each) => each.name + (each.enabled ? "" : " (disabled)"))), chips(entity.tags, "tag")),
      !entity.components.length && h("p", { class: "note" }, "It has no components.")),
    valued.map((component) => componentView(entity.id, component, earlier)),
    entity.relations.map(relationView),
  ];
}

export async function refreshEntity(panel) {
  const id = choice("entity"), owner = `${choice("room")} ${id}`;
  if (owner !== draftsOwner) drafts.clear();
  draftsOwner = owner;
  panel.hidden = !id;
  if (!id) return;
  const from = baseline();
  const [entity, earlier] = await Promise.all([
    get("entity", { ...moment(), id }).catch((error) => (error.status ? { error } : Promise.reject(error))),
    from && get("entity", { ...from, id }).catch(() => null),
  ]);
  show(panel, h("div", { "data-key": owner },
    h("div", { class: "bar heading", "data-key": "heading" },
      h("h2", { class: entity.name ? null : "id" }, entity.name ?? entity.id ?? id),
      entity.name && h("span", { class: "id note" }, entity.id),
      h("button", { class: "quiet", "aria-label": "Close", onclick: () => choose({ entity: null }) }, "✕")),
    entity.error ? h("p", { class: "note about" }, sentence(entity.error.message)) : details(entity, earlier)));
}
