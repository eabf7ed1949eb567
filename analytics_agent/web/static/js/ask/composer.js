// Where a question is typed. While a run lasts, its button stops the run.

import { h } from "../dom.js";
import { action } from "../parts/states.js";

export function composer({ ask, stop }) {
  let running = false;
  const input = h("textarea", {
    "aria-label": "Question",
    placeholder: "Ask a question about your data",
    rows: 1,
    onkeydown(event) {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      if (!running) button.click();
    },
  });
  const button = action("button.primary", "Ask", async () => {
    if (running) return stop();
    if (!input.value.trim()) return;
    await ask(input.value);
    input.value = "";
  });

  function busy(now) {
    running = now;
    button.textContent = now ? "Stop" : "Ask";
  }

  return { element: h(".card.entry.composer", input, button), busy, focus: () => input.focus() };
}
