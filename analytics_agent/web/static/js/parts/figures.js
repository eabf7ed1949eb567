// Checked text. Each figure in it opens the cell, the query and the files that it came from.

import { get } from "../api.js";
import { h } from "../dom.js";
import { counted, dotted, number } from "../format.js";
import { link } from "../routes.js";
import { card, KINDS, sheet } from "./card.js";
import { cellsOf } from "./cells.js";
import { codeBlock } from "./code.js";
import { drawer } from "./dialogs.js";
import { section } from "./frame.js";
import { later, note } from "./states.js";

/** Markdown that the server has parsed into text, figures and a few harmless elements. */
export function prose(nodes) {
  return nodes.map((node) => {
    if (typeof node === "string") return node;
    if (node.figure) return figureButton(node.figure, node.text);
    const element = h(node.tag, { start: node.start }, prose(node.children));
    return node.tag === "table" ? h(".card.scroller", element) : element;
  });
}

function figureButton(figure, label) {
  const title = figure.status === "bound" ? "Checked. Show its cell." : "Not supported. Show why.";
  return h(`button.figure.${figure.status}`, { title, onclick: () => open(figure) }, label);
}

export function sourceSheet(sources) {
  const facts = ({ row_count, fingerprint }) =>
    dotted(
      row_count !== null && counted(row_count, "row"),
      fingerprint && `SHA-256 ${fingerprint.slice(0, 12)}`,
    );
  return h(".card", sheet(sources.map((source) => [source.path, facts(source)])));
}

function open({ text, cells = [], derivation, reason, nearest }) {
  const shown = cells.length || !nearest ? cells : [nearest];
  const places = shown.map(({ row, column, value }) =>
    h(
      "li",
      h("code", column),
      ` in row ${number(row + 1)} is `,
      h("b", cellsOf(column, "numeric")(value)),
    ),
  );
  drawer(
    `Where “${text}” comes from`,
    reason && note("bad", reason),
    derivation && note("plain", derivation, "derived"),
    h("ul.places", places),
    [...Map.groupBy(shown, (cell) => cell.execution_id)].map(([id, marks]) =>
      later(() => origin(id, marks)),
    ),
  );
}

async function origin(id, marks) {
  const { execution, sources } = await get(`executions/${id}`);
  return [
    card(execution, { marks }),
    section(KINDS[execution.kind], h(".card", codeBlock(execution.code, execution.kind))),
    sources.length && section("Read from", sourceSheet(sources)),
    h("a", { href: link("trail", execution.session_id) }, "Open its session in the trail"),
  ];
}
