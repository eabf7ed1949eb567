// A see-through textarea over a coloured copy of its text, which also gives it its height.

import { h, put } from "../dom.js";
import { coloured } from "../parts/code.js";
import { draft } from "./draft.js";

export function editor(run) {
  const copy = h("pre", { "aria-hidden": "true" });
  const input = h("textarea", {
    "aria-label": "SQL",
    placeholder: "SELECT …",
    spellcheck: "false",
    autocapitalize: "off",
    oninput: paint,
    onkeydown(event) {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      run();
    },
  });

  function paint() {
    put(copy, coloured(input.value, "sql"), "\n");
    draft.write(input.value);
  }

  /** As if typed, so that undo brings the earlier text back. */
  function insert(text) {
    input.focus();
    document.execCommand("insertText", false, text);
  }

  input.value = draft.read();
  paint();
  return { element: h(".editor", h("div", copy, input)), input, insert };
}
