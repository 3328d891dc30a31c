// What the page shows. All that a user chooses is in the address, so that it can be shared.
import { ApiError, post, queryOf, setToken } from "./api.js";

/** `session` and `status` are the server's last replies. `notice` is why a command failed. */
export const live = { session: null, status: null, rooms: [], notice: null, refresh() {} };

const chosen = () => new URLSearchParams(location.hash.slice(1));

/** One of the user's choices, or null. */
export const choice = (name) => chosen().get(name);
export const choices = (name) => chosen().getAll(name);

/** The address with these changes. Null removes a choice. */
export function addressWith(changes) {
  const all = Object.fromEntries([...chosen().keys()].map((name) => [name, choices(name)]));
  return `#${queryOf({ ...all, ...changes })}`;
}

/** Changes choices. With `replace`, the browser's Back button passes over the change. */
export function choose(changes, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", addressWith(changes));
  live.refresh();
}

/** Moves a token out of the address, so that sharing that does not give it away. */
export function takeToken() {
  if (choice("token") === null) return;
  setToken(choice("token"));
  history.replaceState(null, "", addressWith({ token: null }));
}

export const room = () => ({ room: choice("room") });

/** The parameters that name the state which is being looked at. */
export const moment = () => ({ ...room(), tick: choice("tick") });

export const canControl = () => live.session.control && live.session.token;

/** Posts a command. Its failure becomes the notice. */
export async function command(route, body) {
  try {
    await post(route, room(), JSON.stringify(body));
    live.notice = null;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    live.notice = error.message;
  }
  live.refresh();
}
