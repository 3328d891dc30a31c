// The bar that pauses, steps and goes back.
import { h, show } from "./dom.js";
import { bytes, count, counted, entities, sentence } from "./format.js";
import { canControl, choice, choose, command, live } from "./state.js";

const shownTick = () => Number(choice("tick") ?? live.status.tick);

function goTo(tick) {
  const { first, count: kept } = live.status.history;
  if (!kept || tick < first) return;
  choose({ tick: tick >= live.status.tick ? null : tick }, { replace: true });
  // A history that went on would soon lose the tick.
  if (!live.status.paused && canControl()) command("pause");
}

export function togglePause() {
  if (!canControl()) return;
  if (live.status.paused) choose({ tick: null, from: null }, { replace: true });
  command(live.status.paused ? "resume" : "pause");
}

export const stepBack = () => goTo(shownTick() - 1);

export function stepOn() {
  if (choice("tick")) goTo(shownTick() + 1);
  else if (canControl()) command("step");
}

function historyControls({ on, first, count: kept, bytes: used, budget, problem }) {
  const toggle = canControl() && h("button", {
    id: "history", class: on && "quiet", "data-key": "history",
    onclick() {
      choose({ tick: null, from: null }, { replace: true });
      command("history", { on: !on });
    },
  }, on ? "Drop history" : "Keep history");
  if (!on) return [h("span", { class: "note grow" }, problem ? sentence(problem) : "The history is off."), toggle];
  return [
    h("input", {
      id: "scrub", class: "grow", type: "range", "aria-label": "Tick", min: first, max: first + kept - 1, value: shownTick(),
      oninput: (event) => goTo(Number(event.target.value)),
    }),
    h("span", { class: "note wide" }, `${counted(kept, "tick")}, ${bytes(used)} of ${bytes(budget)}`),
    toggle,
  ];
}

function permission() {
  if (canControl()) return null;
  return live.session.control
    ? h("button", { "data-key": "unlock", onclick: () => document.getElementById("unlock").showModal() }, "Unlock")
    : h("span", { class: "chip", "data-key": "read-only", title: "The program has not allowed pausing or editing" }, "read-only");
}

export function showTime(bar) {
  const { status, session } = live, past = choice("tick");
  bar.hidden = !status;
  if (!status) return;
  const mode = session.kind === "saves" ? "saved" : past ? "past" : status.paused ? "paused" : "running";
  const place = h("span", { class: "place", "data-key": "place" },
    h("span", { id: "mode", class: `mode ${mode}` }, mode),
    h("strong", { id: "tick" }, `Tick ${/^\d+$/.test(past) ? count(past) : count(status.tick)}`),
    !past && h("span", { class: "note wide" }, entities(status.entities)));
  const button = (id, label, text, onclick, enabled) => h("button", { id, "aria-label": label, title: label, onclick, disabled: !enabled }, text);
  show(bar, mode === "saved" ? place : [
    h("span", { class: "transport" },
      button("back", "One tick back", "‹", stepBack, status.history.count && shownTick() > status.history.first),
      h("button", { id: "pause", class: "primary", onclick: togglePause, disabled: !canControl() }, status.paused ? "Resume" : "Pause"),
      button("step", "One tick on", "›", stepOn, past || canControl())),
    place,
    h("span", { class: "history", "data-key": "history" }, historyControls(status.history),
      past && h("button", { id: "present", "data-key": "present", onclick: () => choose({ tick: null }) }, "Now")),
    permission(),
  ]);
}
