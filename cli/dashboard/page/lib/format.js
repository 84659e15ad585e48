// Numbers, times and names, for people. Times are shown in the browser's zone.

export const DAY_MS = 86_400_000;

export const number = (value) => value.toLocaleString();
export const compact = (value) => value.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
export const words = (name) => name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

export function bytes(size) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(size, 1)) / 10));
  return `${(size / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/** Reads the service's times, which are UTC unless they say otherwise; a bare date is local. Null if `text` is no time. */
export function parseTime(text) {
  const iso = (text ?? "").replace(" ", "T");
  const time = /^\d{4}-\d\d-\d\d$/.test(iso) ? parseDay(iso) : new Date(/T[\d:.]+$/.test(iso) ? `${iso}Z` : iso);
  return Number.isNaN(time.getTime()) ? null : time;
}

/** "2025-03-01" and the local midnight that starts it. */
export const parseDay = (day) => new Date(`${day}T00:00`);
export const dayOf = (time) => new Date(time - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
export const addDays = (time, days) => new Date(time.getFullYear(), time.getMonth(), time.getDate() + days);
export const endOfDay = (day) => new Date(addDays(parseDay(day), 1) - 1).toISOString();

export const dateAndTime = (time) => time.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const clock = (time) => time.toLocaleTimeString([], { timeStyle: "short" });

export function shortDate(time) {
  const year = time.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return time.toLocaleDateString([], { day: "numeric", month: "short", year });
}

export function ago(time) {
  const minutes = Math.floor((Date.now() - time) / 60_000);
  if (minutes < -1 || minutes >= 7 * 1440) return shortDate(time);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 1440 ? `${Math.floor(minutes / 60)} h ago` : `${count(Math.floor(minutes / 1440), "day")} ago`;
}

/** "github.com/shop/api" is "shop/api". */
export const projectName = (id) => (id ? id.split("/").slice(-2).join("/") : "Global");

export const idOf = (ref) => Number(ref.split(":")[1]);
