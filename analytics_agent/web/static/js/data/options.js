// The reading options that notices most often name. Any others that are set stay as they are.

import { send } from "../api.js";
import { h } from "../dom.js";
import { choice, field, form } from "../parts/dialogs.js";
import { go } from "../routes.js";

const AUTOMATIC = "Work it out";
const CHOICES = {
  date_order: { dmy: "Day, month, year", mdy: "Month, day, year", ymd: "Year, month, day" },
  decimal: { ".": "Point: 1,234.5", ",": "Comma: 1.234,5" },
  quote: { '"': "Double quotes", "'": "Single quotes", none: "Quotes are plain text" },
  escape: { none: 'Doubled: ""', "\\": 'Backslash: \\"' },
};
const TEXTS = ["encoding", "separator"];
const COUNTS = ["first_line", "header_rows", "last_line"];

export async function askOptions(table, known) {
  // An empty field means "not set", so an option that is set to "" needs another spelling.
  const shown = (name) => (known?.[name] === "" ? "none" : known?.[name]);
  const meant = (name, value) =>
    COUNTS.includes(name) ? Number(value) : value === "none" ? "" : value;
  const typed = (name, more) =>
    field(name, name, { value: shown(name), placeholder: AUTOMATIC, ...more });
  const fields = h(
    ".fields",
    Object.entries(CHOICES).map(([name, labels]) =>
      choice(name, name, { "": AUTOMATIC, ...labels }, shown(name)),
    ),
    TEXTS.map((name) => typed(name)),
    COUNTS.map((name) => typed(name, { type: "number", min: 0 })),
  );
  function submit(given) {
    const set = Object.entries({ ...known, ...given }).filter(([name]) => given[name] !== "");
    const body = Object.fromEntries(set.map(([name, value]) => [name, meant(name, value)]));
    return send("PUT", "options", { query: { table }, body });
  }
  if (await form(`How to read ${table}`, "Read again", fields, submit)) go("data", table);
}
