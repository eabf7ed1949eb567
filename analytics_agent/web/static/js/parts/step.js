import { h } from "../dom.js";

/** A line that unfolds. `content` is made when it is first open. */
export function step(label, gist, facts, content) {
  const element = h(
    "details.step",
    h("summary", h("b", label), h("span.gist", gist.slice(0, 300)), h("span.facts", facts)),
  );
  element.ontoggle = () =>
    element.open && element.children.length === 1 && element.append(h(".stack", content()));
  return element;
}
