// One table: how its file was read, its columns, and its first rows.

import { send } from "../api.js";
import { h } from "../dom.js";
import { counted, dotted, number, percent, typeName } from "../format.js";
import { cellsOf } from "../parts/cells.js";
import { identifier } from "../parts/code.js";
import { form } from "../parts/dialogs.js";
import { heading, section } from "../parts/frame.js";
import { badge, note } from "../parts/states.js";
import { grid, resultTable } from "../parts/table.js";
import { go } from "../routes.js";
import { openInEditor } from "../sql/draft.js";
import { byMonth, openDistribution, sparkBars } from "./distribution.js";
import { askOptions } from "./options.js";

const MAX_VALUES = 4;

export function profile({ inspection, profile }, state) {
  const { table, row_count, duplicate_rows, description, notices, sample } = inspection;
  const columns = profile.columns;
  const query = () => openInEditor(`SELECT *\nFROM ${identifier(table)}\nLIMIT 100`);
  const sampled = {
    columns: inspection.columns.map((column) => column.name),
    types: inspection.columns.map((column) => column.type),
    rows: sample,
  };
  return [
    heading(
      table,
      dotted(
        `${profile.exact ? "" : "about "}${counted(row_count, "row")}`,
        counted(columns.length, "column"),
        state?.path,
      ),
      tools(state, inspection.options),
      h("button.primary", { onclick: query }, "Query"),
    ),
    description && h("p", description),
    notices.map((text) => note("warn", text)),
    duplicate_rows &&
      note("warn", `Rows that repeat an earlier one in every column: ${number(duplicate_rows)}.`),
    h(
      ".card",
      grid(
        ["Column", "Type", "#Missing", "#Distinct", "Spread", "Values"],
        columns.map((column) => line(inspection, column)),
      ),
    ),
    sample && section("First rows", h(".card", resultTable(sampled))),
  ];
}

/** A file that cannot be read may only need an option. */
export function unreadable(state) {
  return [heading(state.name, state.path, tools(state)), note("bad", state.error)];
}

function tools(state, options) {
  if (!state?.size_bytes) return [];
  return [
    state.uploaded && h("button", { onclick: () => remove(state) }, "Remove"),
    !/\.(parquet|pq)$/i.test(state.path) &&
      h("button", { onclick: () => askOptions(state.name, options) }, "Reading options"),
  ];
}

async function remove({ name, path }) {
  const text = h("p", `${path} will be deleted. The trail keeps what was computed from it.`);
  if (
    await form("Remove this upload?", "Remove", text, () =>
      send("DELETE", "uploads", { query: { table: name } }),
    )
  ) {
    go("data");
  }
}

function line({ table, key, row_count }, column) {
  const { name, type, header, nulls, distinct, values, months } = column;
  const open = {
    title: header && `In the file: ${header}`,
    onclick: () => openDistribution(table, column),
  };
  const counts = months ? byMonth(months) : values && Object.entries(values);
  return [
    [h("button.link", open, name), key.includes(name) && badge("key")],
    h("span.muted", typeName(type)),
    nulls
      ? h("span", { title: counted(nulls, "row") }, percent(nulls / row_count))
      : h("span.muted", nulls === 0 ? "–" : ""),
    distinct === null ? "" : number(distinct),
    counts?.length > 1 && sparkBars(counts),
    summary(column),
  ];
}

function summary({ name, type, min, max, values, common }) {
  const show = cellsOf(name, type);
  if (min !== null && type !== "text") {
    const day = (text) => (type.startsWith("timestamp") ? text.split(" ")[0] : text);
    return [show(day(min)), h("span.muted", " to "), show(day(max))];
  }
  const known = values ? Object.keys(values) : common;
  return h("span.muted", known.slice(0, MAX_VALUES).join(", "), known.length > MAX_VALUES && ", …");
}
