// Small helpers for wording, for the panel and the rest alike.

export function count(n: number, noun: string): string {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/** Joins the parts that have any text. */
export function joined(separator: string, ...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(separator);
}

/** Ends a text with a full stop, unless it has one. */
export function sentence(text: string): string {
  return /[.?!]$/.test(text) ? text : `${text}.`;
}

export function ago(time: string): string {
  const minutes = (Date.now() - Date.parse(time)) / 60_000;
  const [size, unit] = minutes < 60 ? ([1, "minute"] as const) : minutes < 24 * 60 ? ([60, "hour"] as const) : ([24 * 60, "day"] as const);
  return minutes < 1 ? "just now" : `${count(Math.floor(minutes / size), unit)} ago`;
}
