// A record of the ledger as a line that unfolds. Its id's prefix tells its kind.

import { h } from "../dom.js";
import { counted, words } from "../format.js";
import { artifactView } from "../parts/artifacts.js";
import { KINDS, storedCard } from "../parts/card.js";
import { prose } from "../parts/figures.js";
import { badge, note, verdict } from "../parts/states.js";
import { step } from "../parts/step.js";

const TONES = { blocking: "bad", note: "plain" };
const VIEWS = { exe: execution, art: artifact, evd: evidence, val: validation };

/** `text` is the parsed Markdown of a claim or a validated draft. */
export const stepView = (record, text) => VIEWS[record.id.split("_")[0]](record, text);

function execution({ id, kind, code, status, result, warnings, parent_id }) {
  const facts = [
    parent_id && badge("nested"),
    warnings.length && badge(counted(warnings.length, "warning"), "warn"),
    status !== "succeeded" && badge(words(status), "bad"),
    result && counted(result.row_count, "row"),
  ];
  return step(KINDS[kind], code, facts, () => storedCard(id));
}

function artifact(record) {
  return step(record.kind, record.name, `SHA-256 ${record.sha256.slice(0, 8)}`, () =>
    h(".card", artifactView(record)),
  );
}

function evidence({ classification, figures, verdict: status }, text) {
  const reasons = figures.filter((figure) => figure.reason && figure.status === "unbound");
  return opened(
    step("Claim", words(classification), verdict(status), () => [
      h(".prose.claim", prose(text)),
      reasons.map((figure) => note("bad", `${figure.text}: ${figure.reason}`)),
    ]),
  );
}

function validation({ status, outcome: { findings = [] } }, text) {
  return opened(
    step("Validation", counted(findings.length, "finding"), verdict(status), () => [
      h(".prose.claim", prose(text)),
      findings.map(({ severity, message, code }) => note(TONES[severity] ?? "warn", message, code)),
    ]),
  );
}

const opened = (element) => Object.assign(element, { open: true });
