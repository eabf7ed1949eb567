// How one column's values are spread.

import { get } from "../api.js";
import { h } from "../dom.js";
import { counted, dotted, number, percent, typeName } from "../format.js";
import { sheet } from "../parts/card.js";
import { cellsOf } from "../parts/cells.js";
import { drawer } from "../parts/dialogs.js";
import { section } from "../parts/frame.js";
import { later } from "../parts/states.js";

const MAX_SPARK_BARS = 30;
const MAX_MONTHS = 1200;

/** In order, with the months that have no rows, so that a gap shows as one. */
export function byMonth(months) {
  const known = Object.keys(months).sort();
  const index = (month) => month.slice(0, -3) * 12 + Number(month.slice(-2)) - 1;
  const length = known.length && index(known.at(-1)) - index(known[0]) + 1;
  if (!(length <= MAX_MONTHS)) return known.map((month) => [month, months[month]]);
  return Array.from({ length }, (_, at) => {
    const n = index(known[0]) + at;
    const month = `${String(Math.floor(n / 12)).padStart(4, "0")}-${String((n % 12) + 1).padStart(2, "0")}`;
    return [month, months[month] ?? 0];
  });
}

/** Counts in a thumb's width; numbers stand in their own order. */
export function sparkBars(counts) {
  const ordered = counts.some(([value]) => isNaN(value))
    ? counts
    : counts.toSorted(([a], [b]) => a - b);
  const each = Math.ceil(counts.length / MAX_SPARK_BARS);
  const groups = [...Map.groupBy(ordered, (_, at) => Math.floor(at / each)).values()];
  const means = groups.map(
    (group) => group.reduce((sum, [, rows]) => sum + rows, 0) / group.length,
  );
  const most = Math.max(...means);
  return h(
    "span.spark",
    { "aria-hidden": "true" },
    means.map((mean) => h("i", { "--share": mean / most })),
  );
}

export function openDistribution(table, { name, type, nulls }) {
  async function content() {
    const { row_count, distribution } = await get("distribution", { table, column: name });
    const { distinct, values, statistics, histogram, months, years } = distribution;
    const chart = (title, counts) => counts.length && section(title, bars(counts, row_count));
    const show = cellsOf(name, type);
    return [
      h(
        "p.muted",
        dotted(
          table,
          typeName(type),
          counted(distinct, "distinct value"),
          nulls && `${number(nulls)} missing`,
        ),
      ),
      histogram && chart("Rows by value", Object.entries(histogram)),
      months && chart("Rows by month", byMonth(months)),
      years && chart("Rows by year", Object.entries(years)),
      statistics &&
        section(
          "Statistics",
          h(
            ".card",
            sheet(Object.entries(statistics).map(([label, value]) => [label, show(value)])),
          ),
        ),
      chart(values.length < distinct ? "Most frequent values" : "All values", values),
    ];
  }
  drawer(name, later(content));
}

function bars(counts, total) {
  const most = Math.max(...counts.map(([, rows]) => rows));
  return h(
    ".bars",
    counts.map(([label, rows]) => [
      h("span", { title: String(label) }, String(label)),
      h("i", { "--share": rows / most }),
      h("span.right", number(rows)),
      h("span.right.muted", percent(rows / total)),
    ]),
  );
}
