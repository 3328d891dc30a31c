// A runtime's rooms, side by side.
import { get, queryOf } from "./api.js";
import { charts } from "./chart.js";
import { h, show } from "./dom.js";
import { count, counted, entities, short } from "./format.js";
import { chips, empty, offset, pager, section } from "./parts.js";

const PAGE = 24;

const card = (room) =>
  h("div", { class: "card" },
    h("h3", {}, h("a", { href: `#${queryOf({ room: room.name })}` }, room.name),
      room.paused && chips(["paused"], "warning"), room.overloaded && chips(["overloaded"], "warning")),
    h("p", { class: "note" }, `Tick ${count(room.tick)}, ${entities(room.entities)}, ${short(1e9 / room.period_ns)} Hz`),
    charts(room));

export async function refreshRooms(root) {
  const { total, rooms } = await get("rooms", { charts: 1, offset: offset(), limit: PAGE });
  show(root, total
    ? section("Rooms", `${counted(total, "room")}. A dashed line marks the period.`, h("div", { class: "cards" }, rooms.map(card)),
        pager({ size: PAGE, shown: rooms.length, more: offset() + PAGE < total, total }))
    : empty("No rooms", "They appear here as soon as they are added."));
}
