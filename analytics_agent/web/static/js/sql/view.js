// SQL: an editor that runs through the gateway, with the tables' columns at the side.

import { get, send } from "../api.js";
import { h, put } from "../dom.js";
import { typeName } from "../format.js";
import { card } from "../parts/card.js";
import { identifier } from "../parts/code.js";
import { frame } from "../parts/frame.js";
import { empty, failed, fill, later, loading, note } from "../parts/states.js";
import { draft } from "./draft.js";
import { editor } from "./editor.js";

const MAX_LISTED = 500;
const RUN_KEYS = navigator.platform.startsWith("Mac") ? "⌘ Enter" : "Ctrl Enter";

export function sqlView() {
  const { element, list, pane } = frame("Tables and columns");
  const { element: sheet, input, insert } = editor(run);
  const button = h("button.primary", { onclick: () => (running ? running.abort() : run()) }, "Run");
  const output = h(
    ".stack",
    empty(
      "Results appear here",
      "Each file is a table. Queries are PostgreSQL, and can only read.",
    ),
  );
  let running = null;
  let listed = "";
  put(
    pane,
    h(".page.stack", h(".card.entry", sheet, h("footer", h("kbd", RUN_KEYS), button)), output),
  );

  async function run() {
    if (running || !input.value.trim()) return;
    const { signal } = (running = new AbortController());
    const slow = setTimeout(() => {
      button.textContent = "Stop";
      put(output, loading("Running"));
    }, 150);
    try {
      put(
        output,
        card(await send("POST", "queries", { body: { sql: input.value }, signal }), {
          editable: false,
        }),
      );
    } catch (error) {
      put(output, signal.aborted ? note("plain", "Stopped.") : failed(error));
    }
    clearTimeout(slow);
    running = null;
    button.textContent = "Run";
  }

  function entry(name, aside) {
    const onclick = () => insert(identifier(name));
    return h(
      "button.item",
      { title: `Insert ${name}`, onclick },
      h("span.name", name),
      h("span.aside", aside),
    );
  }

  function outline({ name }) {
    async function columns() {
      const profile = await get("columns", { table: name });
      return h(
        "div",
        entry(name, "table"),
        profile.columns.map((column) => entry(column.name, typeName(column.type))),
      );
    }
    const table = h("details", h("summary.item", { title: name }, h("span.name", name)));
    table.addEventListener("toggle", () => table.append(later(columns)), { once: true });
    return table;
  }

  async function tables() {
    const known = await get("tables");
    const shape = JSON.stringify(known.map(({ name, size_bytes }) => [name, size_bytes]));
    if (shape === listed && list.querySelector("details")) return [...list.children]; // as they were left
    listed = shape;
    return known.length
      ? known.slice(0, MAX_LISTED).map(outline)
      : h("p.nothing", "No tables yet.");
  }

  function show() {
    fill(list, tables, null);
    input.focus();
    if (draft.offered === null) return;
    input.select();
    insert(draft.offered);
    draft.offered = null;
    run();
  }

  return { element, show };
}
