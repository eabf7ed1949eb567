// Starts the page. A view is made on first use and then kept, with whatever was typed into it.

import { get, takeToken } from "./api.js";
import { askView } from "./ask/view.js";
import { dataView } from "./data/view.js";
import { acceptDrops } from "./data/upload.js";
import { icon, put } from "./dom.js";
import { empty, ticked } from "./parts/states.js";
import { current } from "./routes.js";
import { sqlView } from "./sql/view.js";
import { trailView } from "./trail/view.js";

const VIEWS = { data: dataView, ask: askView, sql: sqlView, trail: trailView };
const main = document.querySelector("main");
const tabs = [...document.querySelectorAll(".top nav a")];
const made = new Map();

function show(folder) {
  const { view, item } = current();
  const name = Object.hasOwn(VIEWS, view) ? view : "data";
  if (!made.has(name)) {
    made.set(name, VIEWS[name](folder));
    main.append(made.get(name).element);
  }
  for (const [other, { element }] of made) element.hidden = other !== name;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const tab = tabs[Object.keys(VIEWS).indexOf(name)];
  for (const other of tabs) other.ariaCurrent = other === tab ? "page" : null;
  tab.href = view === name ? location.hash : "#/data";
  document.title = `${tab.textContent} · ${folder.name}`;
  made.get(name).show(item);
}

/** The page follows the system until the button sets it apart. */
function offerThemes() {
  const { dataset } = document.documentElement;
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const system = () => (dark.matches ? "dark" : "light");
  dark.onchange = () => (dataset.theme = localStorage.getItem("theme") || system());
  dark.onchange();
  put(document.getElementById("theme"), icon("theme")).onclick = () => {
    dataset.theme = dataset.theme === "dark" ? "light" : "dark";
    localStorage.setItem("theme", dataset.theme === system() ? "" : dataset.theme);
  };
}

function offerShortcuts() {
  addEventListener("keydown", (event) => {
    // Some keyboards type # or [ with Alt and a digit, and those must still reach the editor.
    const types = event.target.matches("input, textarea") && !/^\d$/.test(event.key);
    const tab = tabs[event.code.match(/^Digit(\d)$/)?.[1] - 1];
    if (!tab || !event.altKey || event.ctrlKey || types) return;
    event.preventDefault();
    tab.click();
  });
}

takeToken();
addEventListener("hashchange", () => takeToken() && location.reload());
offerThemes();
try {
  const folder = await get("folder");
  Object.assign(document.getElementById("folder"), {
    textContent: folder.name,
    title: folder.path,
  });
  addEventListener("hashchange", () => show(folder));
  offerShortcuts();
  acceptDrops(folder);
  show(folder);
} catch (error) {
  put(main, empty("This page cannot open yet", ticked(error.message)));
}
