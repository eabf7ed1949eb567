// The browser's own dialog traps the focus, closes on Escape and gives the focus back.

import { h, icon, put } from "../dom.js";
import { failed } from "./states.js";

function open(selector, title, ...content) {
  const close = { "aria-label": "Close", onclick: () => dialog.close() };
  const dialog = h(
    selector,
    { "aria-label": title, closedby: "any", onclose: () => dialog.remove() },
    h("header", h("h2", title), h("button.quiet.square", close, icon("close"))),
    content,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export const drawer = (title, ...content) => open("dialog.drawer", title, h(".stack", content));

/** Stays open, with the reason, if `submit` fails. Resolves to whether it went through. */
export function form(title, verb, fields, submit = () => {}) {
  const problem = h("div");
  const confirm = h("button.primary", verb);
  async function onsubmit(event) {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit(Object.fromEntries(new FormData(event.target)));
      dialog.close("done");
    } catch (error) {
      put(problem, failed(error));
    }
    confirm.disabled = false;
  }
  const cancel = h("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const body = h("form.stack", { onsubmit }, fields, problem, h(".tools", cancel, confirm));
  const dialog = open("dialog.form", title, body);
  (body.querySelector("input, select") ?? cancel).focus();
  return new Promise((resolve) =>
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "done")),
  );
}

export const field = (label, name, attributes) =>
  h("label", label, h("input", { name, ...attributes }));

export function choice(label, name, labels, chosen) {
  const options = Object.entries(labels).map(([value, text]) =>
    h("option", { value, selected: value === chosen }, text),
  );
  return h("label", label, h("select", { name }, options));
}
