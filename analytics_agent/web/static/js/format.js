// How counts, sizes, times and names read. A result's cells are in parts/cells.js.

export const number = (value) => value.toLocaleString("en-US");
export const compact = (value) => value.toLocaleString("en-US", { notation: "compact" });
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const words = (name) => name.replaceAll("_", " ").toLowerCase().replace("sql", "SQL");
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** Never rounds some to none, or most to all. */
export function percent(fraction) {
  if (fraction > 0 && fraction < 0.001) return "<0.1%";
  if (fraction < 1 && fraction > 0.999) return ">99.9%";
  return fraction.toLocaleString("en-US", { style: "percent", minimumFractionDigits: 1 });
}

export function size(bytes) {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 3);
  return `${Number((bytes / 1024 ** power).toPrecision(3))} ${["B", "KB", "MB", "GB"][power]}`;
}

export function duration(milliseconds) {
  if (milliseconds >= 1000) return `${(milliseconds / 1000).toFixed(1)} s`;
  return `${Math.ceil(milliseconds)} ms`;
}

export function moment(iso) {
  const date = new Date(iso);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], { timeStyle: "short", dateStyle: today ? undefined : "medium" });
}

export function typeName(type) {
  return type
    .replace(" without time zone", "")
    .replace(" with time zone", "tz")
    .replace(" precision", "");
}
