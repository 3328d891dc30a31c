// The page's loop. It asks for the status, and refreshes the view when that or a choice has changed.
// One round runs at a time, so replies never arrive out of order.
import { ApiError, get, queryOf, setToken } from "./api.js";
import { refreshChanges } from "./changes.js";
import { h, show } from "./dom.js";
import { refreshEntities } from "./entities.js";
import { refreshEntity } from "./entity.js";
import { sentence } from "./format.js";
import { empty } from "./parts.js";
import { refreshRooms } from "./rooms.js";
import { refreshSchedule } from "./schedule.js";
import { addressWith, choice, choose, live, room, takeToken } from "./state.js";
import { refreshStorage } from "./storage.js";
import { showTime, stepBack, stepOn, togglePause } from "./time.js";
import { refreshWorld } from "./world.js";

const RETRY_MS = 1000, SESSION_MS = 3000, PAUSED_MS = 400;

/** `watches` is whether the view needs snapshots, and `every` its milliseconds between rounds. */
const VIEWS = [
  { name: "world", text: "World", refresh: refreshWorld, watches: true, every: 70 },
  { name: "entities", text: "Entities", refresh: refreshEntities, watches: true, every: 300 },
  { name: "storage", text: "Storage", refresh: refreshStorage, watches: true, every: 500 },
  { name: "schedule", text: "Schedule", refresh: refreshSchedule, every: 500, kinds: ["scheduler", "runtime"] },
  { name: "changes", text: "Changes", refresh: refreshChanges, every: 500 },
  { name: "rooms", text: "Rooms", refresh: refreshRooms, every: 500, kinds: ["runtime"] },
];

const element = (id) => document.getElementById(id);
const offered = () => VIEWS.filter(({ kinds }) => !kinds || kinds.includes(live.session.kind));
const addressOf = (view) => addressWith({ view: view.name, offset: null });

function currentView() {
  const usual = live.session.kind === "saves" && live.rooms.length > 1 ? "changes" : "world";
  return offered().find(({ name }) => name === choice("view")) ?? VIEWS.find(({ name }) => name === usual);
}

let sessionTime = -Infinity, shown = null, isStale = true, wake = () => {}, wantsSearch = false;

live.refresh = () => {
  isStale = true;
  wake();
};

async function loadSession() {
  const [session, { rooms }] = await Promise.all([get("session"), get("rooms", { limit: 1000 })]);
  isStale ||= JSON.stringify(session) !== JSON.stringify(live.session);
  Object.assign(live, { session, rooms: rooms.map(({ name }) => name) });
  sessionTime = performance.now();
}

function showHeader(view) {
  const { title } = live.session, name = choice("room") ?? live.rooms[0];
  document.title = `${view.text} · ${title}`;
  show(element("title"), title);
  show(element("views"), offered().map((each) => h("a", { href: addressOf(each), "aria-current": each === view && "page" }, each.text)));
  const picker = element("room");
  picker.hidden = live.session.kind !== "runtime" ? live.rooms.length < 2 : !name;
  if (picker.hidden || picker === document.activeElement) return;
  show(picker, [...new Set([...live.rooms, name])].map((each) => h("option", { value: each }, each)));
  picker.value = name;
}

function showBanner(...content) {
  element("banner").hidden = !content.length;
  show(element("banner"), content);
}

/** Lets a lost connection through. */
function showFailure(root, error) {
  if (!(error instanceof ApiError) || !error.status || error.status === 401) throw error;
  const way = error.status === 410 ? h("a", { href: addressWith({ tick: null, from: null }) }, "Go to the present") : h("a", { href: "#" }, "Start over");
  show(root, error.status === 503 ? empty("Nothing to show yet", sentence(error.message)) : empty("This cannot be shown", sentence(error.message), " ", way));
  shown = null;
}

async function refreshView(view, root) {
  const { status } = live;
  const key = JSON.stringify([location.hash, status?.instance, !(choice("tick") && view.watches) && status?.version, status?.paused]);
  if (key === shown && !isStale && view.name !== "rooms") return;
  shown = key;
  isStale = false;
  await Promise.all([view.refresh(root), status && refreshEntity(element("entity"))]);
}

/** Returns how long to wait before the next. */
async function round() {
  if (performance.now() - sessionTime > SESSION_MS) await loadSession();
  const view = currentView(), root = element("view");
  showHeader(view);
  if (root.className !== view.name) {
    root.className = view.name;
    root.replaceChildren(h("p", { class: "empty note", "data-key": "loading" }, "Loading…"));
  }
  try {
    const watch = Number(Boolean(view.watches || choice("entity")) && !choice("tick"));
    const status = await get("status", { ...room(), watch }).catch((error) => (error.status === 404 ? { error } : Promise.reject(error)));
    live.status = status.error ? null : status;
    if (live.status && status.instance !== live.session.instance) await loadSession();
    showTime(element("time"));
    if (status.error) element("entity").hidden = true;
    if (status.error && view.name !== "rooms") throw status.error;
    await refreshView(view, root);
  } catch (error) {
    isStale = false;
    showFailure(root, error);
    return RETRY_MS;
  }
  if (wantsSearch && element("search")) {
    wantsSearch = false;
    element("search").focus();
  }
  return live.status?.paused ? PAUSED_MS : view.every;
}

async function tryRound() {
  try {
    const delay = await round();
    document.body.classList.remove("lost");
    const dismiss = () => Object.assign(live, { notice: null }).refresh();
    showBanner(...(live.notice ? [sentence(live.notice), " ", h("button", { onclick: dismiss }, "Dismiss")] : []));
    return delay;
  } catch (error) {
    document.body.classList.add("lost");
    if (error.status === 401) showBanner("This inspector needs its token. ", h("button", { onclick: () => element("unlock").showModal() }, "Unlock"));
    else if (error.status === 0) showBanner("Disconnected: the program does not answer. Trying again…");
    else showBanner(sentence(error.message));
    if (!(error instanceof ApiError)) reportError(error);
    [sessionTime, shown, isStale] = [-Infinity, null, false];
    return RETRY_MS;
  }
}

async function loop() {
  for (;;) {
    // A tab that nobody sees costs the program nothing.
    const delay = document.hidden && live.session ? RETRY_MS : await tryRound();
    if (isStale && !document.hidden) continue;
    await new Promise((resolve) => {
      wake = resolve;
      setTimeout(resolve, delay);
    });
  }
}

function search() {
  wantsSearch = true;
  choose({ view: "entities" });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || !live.session) return;
  if (event.target.closest("input:not([type=range], [type=checkbox]), select, dialog")) return;
  const view = offered()[event.key - 1];
  const action = view ? () => (location.hash = addressOf(view)) : {
    "/": search, "?": () => element("keys").showModal(), Escape: () => choice("entity") && choose({ entity: null }),
    ...(live.status && { p: togglePause, P: togglePause, ".": stepOn, ",": stepBack }),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

function useTheme(theme) {
  if (theme) document.documentElement.dataset.theme = theme;
}

function onNewAddress() {
  if (choice("token") !== null) sessionTime = -Infinity;
  takeToken();
  live.refresh();
}

element("theme").onclick = () => {
  localStorage.setItem("weft-theme", getComputedStyle(document.documentElement).colorScheme === "dark" ? "light" : "dark");
  useTheme(localStorage.getItem("weft-theme"));
  live.refresh();
};
element("help").onclick = () => element("keys").showModal();
element("room").onchange = ({ target }) => {
  if (live.session.kind === "saves") choose({ room: target.value });
  else location.hash = queryOf({ view: choice("view"), room: target.value });
};
element("unlock").querySelector("form").onsubmit = () => {
  setToken(element("token").value);
  sessionTime = -Infinity;
  live.refresh();
};
addEventListener("hashchange", onNewAddress);
addEventListener("keydown", onKey);
document.addEventListener("visibilitychange", live.refresh);
useTheme(localStorage.getItem("weft-theme"));
takeToken();
loop();
