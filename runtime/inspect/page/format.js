// Numbers and sentences for people.

/** Takes a number, or the string that the server sends for one past 2^53. */
export const count = (number) => BigInt(number).toLocaleString("en");

export const counted = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;

export const entities = (number) => counted(number, "entity", "entities");

/** Three digits or so. */
export function short(number) {
  const size = Math.abs(number);
  if (size && (size < 1e-3 || size >= 1e7)) return number.toExponential(2);
  return size >= 100 ? Math.round(number).toLocaleString("en") : String(Number(number.toPrecision(3)));
}

function scaled(number, step, units) {
  let unit = 0;
  for (; number >= step && unit < units.length - 1; unit++) number /= step;
  return `${short(number)} ${units[unit]}`;
}

export const bytes = (number) => scaled(Number(number), 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);

export const duration = (ns) => scaled(Number(ns), 1000, ["ns", "µs", "ms", "s"]);

/** Makes one of the server's messages a sentence. */
export const sentence = (text) => `${/^[a-z]+ /.test(text) ? text[0].toUpperCase() + text.slice(1) : text}.`;
