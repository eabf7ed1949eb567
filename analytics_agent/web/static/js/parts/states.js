// Loading, empty and failed, and messages that pass.

import { h, icon, put } from "../dom.js";
import { words } from "../format.js";

/** Our messages put names in backticks. */
export const ticked = (text) =>
  text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? h("code", part) : part));

export const loading = (text = "Loading") =>
  h(".loading", { role: "status" }, h("i.spinner"), text);
export const empty = (title, text, ...more) => h(".empty", h("h2", title), h("p", text), more);
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

/** `tone` is plain, warn or bad. */
export function note(tone, text, code, ...more) {
  return h(
    `.note.${tone}`,
    { role: tone === "bad" && "alert" },
    icon(tone === "plain" ? "info" : "alert"),
    h("p", code && h("b", words(code)), ticked(text)),
    more,
  );
}

/** For a text of the form `CODE: message`, or any other. */
export function codedNote(tone, text) {
  const [, code, message] = text.match(/^(?:([A-Z_]{4,}): )?(.*)$/s);
  return note(tone, message, code);
}

export function failed(error, retry) {
  const again = retry && h("button", { onclick: retry }, "Try again");
  return note("bad", error.message, error.code, again);
}

const latest = new WeakMap();

/** Fills an element with what `work` makes, unless a later call has taken the element over. */
export async function fill(element, work, waiting = loading()) {
  const turn = Symbol();
  latest.set(element, turn);
  if (waiting) put(element, waiting);
  let content;
  try {
    content = await work();
  } catch (error) {
    content = failed(error, () => fill(element, work));
  }
  if (latest.get(element) === turn) put(element, content);
}

/** An element that fills itself. */
export function later(work, waiting) {
  const element = h(".stack");
  fill(element, work, waiting);
  return element;
}

export function toast(...content) {
  const element = h(".toast", content);
  document.getElementById("toasts").append(element);
  return element;
}

/** It stays until it is dismissed. */
export function toastFailure(error) {
  const close = { "aria-label": "Dismiss", onclick: () => element.remove() };
  const element = toast(
    note("bad", error.message, error.code, h("button.quiet.square", close, icon("close"))),
  );
}

/** A button that rests while its work runs, and reports a failure. */
export function action(selector, label, work) {
  async function onclick() {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      toastFailure(error);
    }
    button.ariaBusy = null;
  }
  const button = h(selector, { onclick }, label);
  return button;
}

const TONES = {
  validated: "good",
  supported: "good",
  warnings: "warn",
  partial: "warn",
  blocked: "bad",
  unsupported: "bad",
};

/** A validation's status, or a claim's verdict. */
export function verdict(status) {
  return badge([TONES[status] === "good" && icon("check"), words(status)], TONES[status]);
}
