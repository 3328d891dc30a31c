// Archetypes, resources, queues and relations, with their memory.
import { get } from "./api.js";
import { h, show } from "./dom.js";
import { bytes, count, counted } from "./format.js";
import { chips, meter, section, table } from "./parts.js";
import { addressWith, moment } from "./state.js";
import { inline, valueBlock } from "./values.js";

const MOST_FILTERS = 20;

const sum = (list) => list.reduce((total, each) => total + Number(each.bytes), 0);

const listed = (heading, noun, list, ...content) =>
  section(heading, list.length ? `${counted(list.length, noun)}, ${bytes(sum(list))}` : "None.", list.length > 0 && content);

function archetypes(storage) {
  const list = storage.archetypes.toSorted((a, b) => b.bytes - a.bytes);
  const search = ({ components }) =>
    addressWith({ view: "entities", with: components.slice(0, MOST_FILTERS), without: null, text: null, parent: null, offset: null });
  return listed("Archetypes", "archetype", list,
    storage.archetype_count > list.length && h("p", { class: "note" }, `These are the first of ${count(storage.archetype_count)}.`),
    table(["Components", ">Entities", ">Chunks", ">Memory", ""], list.map((each) => [
      each.components.length ? chips(each.components) : "None",
      h("a", { href: search(each) }, count(each.entities)), count(each.chunks), bytes(each.bytes), meter(each.bytes / list[0].bytes),
    ])));
}

const resource = (type) =>
  h("div", { class: "card" }, h("h3", {}, type.name, h("span", { class: "note" }, bytes(type.bytes))),
    (type.entries[0] || type.transient) && valueBlock(type, type.entries[0] ?? {}));

const events = (queue) =>
  queue.entries.length > 0 && h("details", {}, h("summary", {}, queue.count > queue.entries.length ? `The oldest ${queue.entries.length}` : "Show"),
    queue.entries.map((entry) => h("div", {}, entry.omitted ? "Too large to show" : inline(queue, entry.value))));

export async function refreshStorage(root) {
  const storage = await get("storage", moment());
  show(root, archetypes(storage),
    listed("Resources", "resource", storage.resources, h("div", { class: "cards" }, storage.resources.map(resource))),
    listed("Queues", "queue", storage.queues, table(["Queue", ">Unread", ">Timers", ">Memory", "Events"],
      storage.queues.map((each) => [each.name, count(each.count), count(each.timers), bytes(each.bytes), events(each)]))),
    listed("Relations", "relation", storage.relations, table(["Relation", ">Pairs", ">Memory"],
      storage.relations.map((each) => [each.name, count(each.count), bytes(each.bytes)]))));
}
