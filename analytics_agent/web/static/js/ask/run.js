// One question: its steps as they happen, then its answer.

import { h, put } from "../dom.js";
import { counted, dotted, duration, number, words } from "../format.js";
import { chartView } from "../parts/artifacts.js";
import { storedCard } from "../parts/card.js";
import { codeBlock, jsonBlock } from "../parts/code.js";
import { prose } from "../parts/figures.js";
import { badge, codedNote, loading, note, verdict } from "../parts/states.js";
import { step } from "../parts/step.js";
import { tabs } from "../parts/tabs.js";
import { link } from "../routes.js";

const TOOLS = { query_data: "SQL", execute_python: "Python", create_chart: "Chart" };

export function runView(question) {
  const [steps, ending] = [h(".steps"), h(".stack", loading("Starting"))];
  const begun = new Map();
  const run = {
    element: h("article.run.stack", h("p.question", question), steps, ending),
    ended: false,
    add,
    end,
  };

  function add(event) {
    if (event.type === "status") put(ending, loading(event.message));
    else if (event.type === "text") steps.append(h(".prose.muted", prose(event.elements)));
    else if (event.type === "code") {
      const element = step(label(event), event.code, h("i.spinner"), () =>
        h(".card", codeBlock(event.code, event.language)),
      );
      begun.set(event.step, { element });
      steps.append(element);
    } else if (event.type === "result") {
      const element = finishedStep(event);
      begun.get(event.step).element.replaceWith(element);
      begun.set(event.step, { element, result: event });
    } else if (event.type === "done") {
      settle(event.execution_id);
      put(ending, answer(event));
    }
  }

  /** Leaves open only the result that the answer rests on, and charts. */
  function settle(chief) {
    run.ended = true;
    for (const { element, result } of begun.values()) {
      element.querySelector("summary .spinner")?.remove();
      const drawn = result?.tool === "create_chart" && !result.error;
      element.open = drawn || Boolean(chief && result?.reply.execution_id === chief);
    }
  }

  function end() {
    if (run.ended) return;
    settle();
    put(
      ending,
      note(
        "warn",
        "This run has no end on record: it was cut off, or another process is running it.",
      ),
    );
  }

  return run;
}

const label = ({ tool }) => (Object.hasOwn(TOOLS, tool) ? TOOLS[tool] : words(tool));

function finishedStep(event) {
  const { tool, code, language, reply, error } = event;
  const facts = [
    error && badge("failed", "bad"),
    reply.warnings?.length && badge(counted(reply.warnings.length, "warning"), "warn"),
    language === "sql" && !error && counted(reply.row_count, "row"),
  ];
  function content() {
    if (language !== "json" && reply.execution_id) return storedCard(reply.execution_id);
    const result = () =>
      error
        ? codedNote("bad", error)
        : tool === "create_chart"
          ? chartView(reply)
          : jsonBlock(reply);
    const panels = {
      Result: result,
      [language === "json" ? "Arguments" : label(event)]: () => codeBlock(code, language),
      JSON: () => jsonBlock(event),
    };
    return h("article.card", tabs(panels));
  }
  const element = step(label(event), tool === "create_chart" ? "" : code, facts, content);
  element.open = !error && Object.hasOwn(TOOLS, tool);
  return element;
}

function answer(done) {
  const { outcome, failure, figures, validation, session_id } = done;
  if (outcome === "failed") return note(failure === "stopped" ? "plain" : "bad", done.answer);
  const checked = figures.filter((figure) => figure.status === "bound").length;
  const tokens = done.input_tokens + done.output_tokens;
  return [
    h(".prose.answer", prose(done.elements)),
    done.caveats.map((text) => codedNote("warn", text)),
    h(
      "footer.facts",
      outcome === "needs_human" ? badge("waiting for you") : validation && verdict(validation),
      dotted(
        checked && `${counted(checked, "figure")} checked`,
        duration(done.seconds * 1000),
        tokens && `${number(tokens)} tokens`,
      ),
      done.steps && h("a", { href: link("trail", session_id) }, "Trail"),
    ),
  ];
}
