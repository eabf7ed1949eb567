// An execution as a card: its result in the form that suits its shape, its code, and its record.

import { get, send } from "../api.js";
import { h, icon } from "../dom.js";
import { counted, dotted, duration, words } from "../format.js";
import { openInEditor } from "../sql/draft.js";
import { artifactView, chartView, save } from "./artifacts.js";
import { cellsOf } from "./cells.js";
import { codeBlock, jsonBlock } from "./code.js";
import { action, codedNote, later, loading, note } from "./states.js";
import { resultTable } from "./table.js";
import { tabs } from "./tabs.js";

const MAX_FIGURE_CHARACTERS = 40;
export const KINDS = { sql: "SQL", python: "Python", external: "External" };

/** `marks` are cells to point out; `artifacts` are the files that the execution made. */
export function card(execution, { marks = [], artifacts = [], editable = true } = {}) {
  const { id, kind, code, result, warnings } = execution;
  const chart = async () => chartView(await send("POST", `executions/${id}/chart`));
  const panels = {
    Result: () => outcome(execution, marks, artifacts),
    ...(result?.row_count > 1 && { Chart: () => later(chart, loading("Drawing")) }),
    [kind === "external" ? "Code" : KINDS[kind]]: () => codeBlock(code, kind),
    JSON: () => jsonBlock(execution),
  };
  const [header, panel] = tabs(
    panels,
    h(
      "span.facts",
      { title: id },
      dotted(result && counted(result.row_count, "row"), duration(execution.duration_ms)),
    ),
    editable && kind === "sql" && h("button.quiet", { onclick: () => openInEditor(code) }, "Edit"),
    result &&
      action("button.quiet", [icon("download"), "CSV"], () =>
        save(`executions/${id}/csv`, `${id}.csv`),
      ),
  );
  return h(
    "article.card",
    header,
    warnings.map((one) => note("warn", one.message, one.code)),
    panel,
  );
}

export function storedCard(id, options) {
  return later(async () => {
    const { execution, artifacts } = await get(`executions/${id}`);
    return card(execution, { artifacts, ...options });
  });
}

/** Pairs of a name and what to show for it. */
export const sheet = (pairs) =>
  h(
    "dl.sheet",
    pairs.map(([name, value]) => [h("dt", name), h("dd", value)]),
  );

function outcome({ id, kind, status, result, error, details }, marks, artifacts) {
  const files = kind === "sql" ? [] : artifacts.filter((one) => one.kind !== "table");
  const said = details.stdout ?? details.summary;
  const parts = [
    status !== "succeeded" && codedNote("bad", error ?? `It was ${words(status)}.`),
    said && codeBlock(String(said)),
    result && shaped(result, id, marks),
    ...files.map(artifactView),
  ];
  return h("div", parts.some(Boolean) ? parts : h("p.nothing", "It gave no value."));
}

function shaped(result, id, marks) {
  const { columns, types, rows, row_count } = result;
  if (!row_count) return h("p.nothing", `No rows. The columns are ${columns.join(", ")}.`);
  if (row_count > 1 || !rows.length) return resultTable(result, id, marks);
  const values = rows[0].map((value, at) => {
    const marked = marks.some((mark) => mark.column === columns[at]);
    return h(marked ? "span.marked" : "span", cellsOf(columns[at], types[at])(value));
  });
  if (columns.length === 1 && String(rows[0][0]).length <= MAX_FIGURE_CHARACTERS) {
    return h(".big", h("strong", values[0]), h("span", columns[0]));
  }
  return sheet(columns.map((name, at) => [name, values[at]]));
}
