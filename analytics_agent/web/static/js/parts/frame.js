// Every view is a list at the side and a main pane. In a narrow window the list folds away.

import { h, icon } from "../dom.js";

export function frame(title, ...tools) {
  const list = h("nav.items", { "aria-label": title, onkeydown: moveFocus });
  const pane = h(".pane");
  const fold = h("button.quiet.fold", { "aria-expanded": "false" }, icon("list"), title);
  fold.onclick = () => (fold.ariaExpanded = String(fold.ariaExpanded === "false"));
  list.onclick = (event) => event.target.closest("a, button") && (fold.ariaExpanded = "false");
  const side = h("aside.side", h("header", h("h2", title), fold, tools), list);
  return { element: h("section.view", side, pane), list, pane };
}

export function item(href, selected, title, aside, below) {
  return h(
    "a.item",
    { href, title, "aria-current": selected && "true" },
    h("span.name", title),
    aside && h("span.aside", aside),
    below && h("span.below", below),
  );
}

/** Replaces a list's items, keeping the keyboard's place in it. */
export function relist(list, items) {
  const focused = list.contains(document.activeElement) && document.activeElement.href;
  list.replaceChildren(...items.filter(Boolean));
  if (focused) [...list.children].find((one) => one.href === focused)?.focus();
}

export function heading(title, below, ...tools) {
  return h("header.heading", h("div", h("h1", title), below && h("p", below)), h(".tools", tools));
}

export const section = (title, ...content) => h("section.stack", h("h2", title), content);

function moveFocus(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  const stops = [...event.currentTarget.querySelectorAll("a, summary, button")].filter((one) =>
    one.checkVisibility(),
  );
  event.preventDefault();
  stops[stops.indexOf(event.target) + step]?.focus();
}
