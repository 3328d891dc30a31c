// Talking to the server.

const TIMEOUT_MS = 15000;

/** `status` is 0 if the server could not be reached. */
export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Keeps a token, which may come at the end of a whole address. */
export function setToken(text) {
  localStorage.setItem("weft-token", text.replace(/^.*token=/, "").replace(/[^\w.~-]/g, ""));
}

/** An array repeats its name, and null and undefined are left out. */
export function queryOf(parameters) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values ?? []].flat()) query.append(name, value);
  }
  return query.toString();
}

async function send(route, parameters, options, read) {
  const token = localStorage.getItem("weft-token");
  try {
    const response = await fetch(`api/${route}?${queryOf(parameters)}`, {
      ...options,
      headers: token ? { Authorization: `Bearer ${token}` } : {},
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.ok) return await read(response);
    throw new ApiError(response.status, (await response.json()).error);
  } catch (error) {
    throw error instanceof ApiError ? error : new ApiError(0, "the program does not answer");
  }
}

export const get = (route, parameters = {}) => send(route, parameters, {}, (reply) => reply.json());

export const getBytes = (route, parameters) => send(route, parameters, {}, (reply) => reply.arrayBuffer());

/** The body is JSON text already, so that a number in it can have any digits. */
export const post = (route, parameters, body = "{}") =>
  send(route, parameters, { method: "POST", body }, (reply) => reply.json());
