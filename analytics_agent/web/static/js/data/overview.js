// The whole workspace: a picture of its joins, and a line for each table.

import { h, icon, put } from "../dom.js";
import { counted, dotted, number, size, words } from "../format.js";
import { heading, section } from "../parts/frame.js";
import { badge, empty, later, loading, note } from "../parts/states.js";
import { grid } from "../parts/table.js";
import { link } from "../routes.js";
import { joinPicture } from "./joins.js";
import { chooseFiles } from "./upload.js";

const MAX_LISTED = 500;

/** `measure` loads the tables, and gives them anew with their joins. */
export function overview(folder, tables, measure) {
  if (!tables.length) {
    const choose = h(
      "button.primary",
      { onclick: () => chooseFiles(folder) },
      icon("upload"),
      "Choose a file",
    );
    const text = `Drop a CSV, Parquet or Excel file here, or put one in ${folder.path}.`;
    return empty("No data yet", text, choose);
  }
  const [facts, listing, details] = [h("span"), h(".card"), h(".stack")];
  function describe(known) {
    const total = (field) => known.reduce((sum, table) => sum + table[field], 0);
    const allRead = known.every((table) => table.exact);
    put(
      facts,
      dotted(
        counted(known.length, "table"),
        allRead && counted(total("rows"), "row"),
        total("size_bytes") && size(total("size_bytes")),
      ),
    );
    put(listing, tableList(known));
  }
  async function relations() {
    const { description, joins, notices, tables } = await measure();
    describe(tables);
    put(details, joins.length && section("How the joins hold", h(".card", joinList(joins))));
    return [
      description && h("p", description),
      notices.map((text) => note("plain", text)),
      joins.length && h(".card.scroller.picture", joinPicture(joins)),
    ];
  }
  describe(tables);
  return [
    heading(folder.name, facts),
    later(relations, loading("Reading the files and finding their joins")),
    section("Tables", listing),
    details,
  ];
}

function tableList(tables) {
  const rows = tables
    .slice(0, MAX_LISTED)
    .map((table) => [
      [
        h("a", { href: link("data", table.name) }, table.name),
        table.uploaded && badge("uploaded"),
        table.notices && badge(counted(table.notices, "notice"), "warn"),
        table.error && badge("cannot be read", "bad"),
      ],
      table.rows === null ? "" : `${table.exact ? "" : "about "}${number(table.rows)}`,
      table.rows === null ? "" : number(table.columns),
      table.size_bytes ? size(table.size_bytes) : "",
      h("span.muted", { title: table.path }, table.path),
    ]);
  const left = tables.length - rows.length;
  return [
    grid(["Table", "#Rows", "#Columns", "#Size", "File"], rows),
    left && h("p.nothing", `${number(left)} more are in the list at the side.`),
  ];
}

function joinList(joins) {
  const end = (table, columns) =>
    h("span.wraps", h("span.muted", `${table}.`), h("wbr"), columns.join(", "));
  const rows = joins.map((join) => [
    end(join.child, join.child_columns),
    end(join.parent, join.parent_columns),
    join.cardinality === "many_to_many" ? badge("many to many", "warn") : words(join.cardinality),
    join.orphans === null ? "" : number(join.orphans),
  ]);
  return grid(["From", "To", "Kind", "#Unmatched rows"], rows);
}
