// The reading options that notices most often name. Any others that are set stay as they are.

import { send } from "../api.js";
import { h } from "../dom.js";
import { choice, field, form } from "../parts/dialogs.js";
import { go } from "../routes.js";

const AUTOMATIC = "Work it out";
const DATE_ORDERS = {
  "": AUTOMATIC,
  dmy: "Day, month, year",
  mdy: "Month, day, year",
  ymd: "Year, month, day",
};
const DECIMALS = { "": AUTOMATIC, ".": "Point: 1,234.5", ",": "Comma: 1.234,5" };
const COUNTS = ["first_line", "header_rows", "last_line"];

export async function askOptions(table, known) {
  const typed = (name, more) =>
    field(name, name, { value: known?.[name], placeholder: AUTOMATIC, ...more });
  const fields = h(
    ".fields",
    choice("date_order", "date_order", DATE_ORDERS, known?.date_order),
    choice("decimal", "decimal", DECIMALS, known?.decimal),
    typed("encoding"),
    typed("separator"),
    COUNTS.map((name) => typed(name, { type: "number", min: 0 })),
  );
  function submit(given) {
    const set = Object.entries({ ...known, ...given }).filter(([name]) => given[name] !== "");
    const body = Object.fromEntries(
      set.map(([name, value]) => [name, COUNTS.includes(name) ? Number(value) : value]),
    );
    return send("PUT", "options", { query: { table }, body });
  }
  if (await form(`How to read ${table}`, "Read again", fields, submit)) go("data", table);
}
