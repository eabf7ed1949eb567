// Rows as a table. The server sorts and pages, so an order holds for the whole result.

import { get } from "../api.js";
import { h, icon, put } from "../dom.js";
import { number, typeName } from "../format.js";
import { cellsOf, isNumber } from "./cells.js";
import { toastFailure } from "./states.js";

const MAX_PAGE_ROWS = 200; // as many as the server sends
const MAX_PAGE_CELLS = 6000; // a browser lays out more only slowly

/** A table of ready-made cells. A heading that starts with # sets its column to the right. */
export function grid(headings, rows) {
  const sides = headings.map((text) => (text.startsWith("#") ? ".right" : ""));
  return h(
    ".scroller",
    { tabindex: 0 },
    h(
      "table",
      h(
        "thead",
        h(
          "tr",
          headings.map((text, at) => h(`th${sides[at]}`, text.replace(/^#/, ""))),
        ),
      ),
      h(
        "tbody",
        rows.map((cells) =>
          h(
            "tr",
            cells.map((cell, at) => h(`td${sides[at]}`, cell)),
          ),
        ),
      ),
    ),
  );
}

/** Sortable and paged if `id` names its execution. `marks` are the cells to point out. */
export function resultTable({ columns, types, rows, row_count, truncated }, id, marks = []) {
  const pageRows = Math.min(MAX_PAGE_ROWS, Math.ceil(MAX_PAGE_CELLS / columns.length / 10) * 10);
  const shows = columns.map((name, at) => cellsOf(name, types[at]));
  const sides = types.map((type) => (isNumber(type) ? ".right" : ""));
  const heads = columns.map(head);
  const [body, pager] = [h("tbody"), h("footer.pager")];
  const scroller = h(
    ".scroller.rows",
    { tabindex: 0 },
    h("table", h("thead", h("tr", heads)), body),
  );
  let place = { offset: marks.length ? marks[0].row - (marks[0].row % pageRows) : 0 };

  function head(name, at) {
    const title = typeName(types[at]);
    const sortable = id && types[at] !== "interval"; // its text has no order
    return h(
      `th${sides[at]}`,
      { title },
      sortable ? h("button", { onclick: () => sort(at) }, name) : name,
    );
  }

  function sort(at) {
    if (place.sort !== at) visit({ offset: 0, sort: at, descending: false });
    else visit(place.descending ? { offset: 0 } : { offset: 0, sort: at, descending: true });
  }

  async function visit(wanted) {
    place = wanted;
    try {
      const page = await get(`executions/${id}/rows`, wanted);
      if (place === wanted) draw(page.slice(0, pageRows));
    } catch (error) {
      toastFailure(error);
    }
  }

  function cell(value, row, at) {
    const marked =
      place.sort === undefined && marks.some((m) => m.row === row && m.column === columns[at]);
    const title = typeof value === "string" && value.length > 40 && value;
    return h(`td${sides[at]}${marked ? ".marked" : ""}`, { title }, shows[at](value));
  }

  function draw(page) {
    const { offset, sort, descending } = place;
    heads.forEach(
      (th, at) => (th.ariaSort = at !== sort ? null : descending ? "descending" : "ascending"),
    );
    put(
      body,
      page.map((cells, row) =>
        h(
          "tr",
          cells.map((value, at) => cell(value, offset + row, at)),
        ),
      ),
    );
    const turn = (label, name, to) => {
      const onclick = () => visit({ ...place, offset: to });
      return h(
        "button.quiet.square",
        { "aria-label": label, disabled: to < 0 || to >= row_count, onclick },
        icon(name),
      );
    };
    put(
      pager,
      row_count > pageRows && [
        `${number(offset + 1)}–${number(offset + page.length)} of ${number(row_count)}`,
        turn("Previous rows", "left", offset - pageRows),
        turn("Next rows", "right", offset + pageRows),
      ],
    );
    scroller.scrollTop = 0;
    requestAnimationFrame(() =>
      body.querySelector(".marked")?.scrollIntoView({ block: "nearest", inline: "nearest" }),
    );
  }

  const atHand = !place.offset && (!truncated || rows.length >= pageRows);
  if (atHand) draw(rows.slice(0, pageRows));
  else visit(place);
  return h("div", scroller, pager);
}
