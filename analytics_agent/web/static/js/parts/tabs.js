import { h } from "../dom.js";

/** `panels` maps a label to a function that makes its content when it is first chosen. */
export function tabs(panels, ...tools) {
  const labels = Object.keys(panels);
  const made = new Map();
  const panel = h("div", { role: "tabpanel" });
  const buttons = labels.map((label, at) =>
    h("button", { role: "tab", onclick: () => choose(at) }, label),
  );

  function choose(at) {
    buttons.forEach((button, other) => {
      button.ariaSelected = String(other === at);
      button.tabIndex = other === at ? 0 : -1;
    });
    if (!made.has(at)) made.set(at, panels[labels[at]]());
    panel.ariaLabel = labels[at];
    panel.replaceChildren(made.get(at));
  }

  function onkeydown(event) {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    const at = (buttons.indexOf(event.target) + step + labels.length) % labels.length;
    choose(at);
    buttons[at].focus();
  }

  choose(0);
  return [
    h("header.tabs", h("div", { role: "tablist", onkeydown }, buttons), h(".tools", tools)),
    panel,
  ];
}
