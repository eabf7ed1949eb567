// Exports a session as a report.

import { send } from "../api.js";
import { h } from "../dom.js";
import { saveArtifact } from "../parts/artifacts.js";
import { choice, field, form } from "../parts/dialogs.js";
import { go } from "../routes.js";

const MAX_RESULTS = 10;

export function exportReport(id, steps) {
  const text = {
    name: "text",
    rows: 6,
    placeholder: "Empty: the session's last draft, or its claims",
  };
  const fields = [
    field("Title", "title", { placeholder: "Analysis", maxlength: 200 }),
    h(
      "label",
      "Text, in Markdown. Its figures are checked.",
      h("textarea", text, firstText(steps)),
    ),
    choice("Format", "format", { html: "HTML, in one file", markdown: "Markdown" }),
  ];
  return form("Export a report", "Export", fields, async (body) => {
    await saveArtifact(await send("POST", `sessions/${id}/report`, { body }));
    go("trail", id);
  });
}

/** A session that has claimed nothing can still show its results and their charts. */
function firstText(steps) {
  if (steps.some((step) => step.claim || step.claim_texts)) return "";
  const results = steps.filter((step) => step.result && !step.parent_id).slice(-MAX_RESULTS);
  const chartOf = ({ id }) =>
    steps.findLast((step) => step.kind === "chart" && step.execution_id === id);
  const shown = results.flatMap((result) => [result, chartOf(result)]).filter(Boolean);
  return shown.map(({ id }) => `![](${id})`).join("\n\n");
}
