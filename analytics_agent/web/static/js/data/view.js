// Data: the workspace's tables at the side, and their overview or one's profile in the pane.

import { get } from "../api.js";
import { h, icon, put } from "../dom.js";
import { compact } from "../format.js";
import { frame, item, relist } from "../parts/frame.js";
import { fill, loading } from "../parts/states.js";
import { link } from "../routes.js";
import { overview } from "./overview.js";
import { profile, unreadable } from "./profile.js";
import { chooseFiles } from "./upload.js";

const MAX_LISTED = 300;
const FILTER_FROM = 15;
const POLL_MS = 400;

export function dataView(folder) {
  const upload = h(
    "button.quiet",
    { onclick: () => chooseFiles(folder) },
    icon("upload"),
    "Upload",
  );
  const { element, list, pane } = frame("Tables", upload);
  const filter = h("input.filter", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter tables",
    hidden: true,
    oninput: draw,
  });
  list.before(filter);
  let tables = [];
  let selected;

  function draw() {
    const matching = tables.filter(({ name }) => name.includes(filter.value.toLowerCase()));
    const left = matching.length - MAX_LISTED;
    filter.hidden = tables.length < FILTER_FROM;
    relist(list, [
      item(link("data"), !selected, "Overview"),
      ...matching
        .slice(0, MAX_LISTED)
        .map((one) => item(link("data", one.name), one.name === selected, one.name, state(one))),
      left > 0 && h("p.nothing", `Filter to see ${left} more.`),
    ]);
  }

  async function refresh() {
    tables = await get("tables");
    draw();
    return tables;
  }

  /** Keeps the list's progress moving for as long as the work loads files. */
  async function watching(work) {
    const timer = setInterval(() => refresh().catch(() => {}), POLL_MS);
    await work.finally(() => clearInterval(timer)).catch(() => {});
    await refresh();
    return work;
  }

  async function overviewPage() {
    const measure = async () => ({ ...(await watching(get("joins"))), tables });
    return overview(folder, await refresh(), measure);
  }

  async function tablePage(name) {
    const listed = () => tables.find((one) => one.name === name);
    try {
      return profile(await watching(get("profile", { table: name })), listed());
    } catch (error) {
      if (error.code === "BAD_FILE" && listed()?.error) return unreadable(listed());
      throw error;
    }
  }

  function show(name) {
    selected = name;
    draw();
    const page = h(".page.stack");
    put(pane, page);
    if (name) fill(page, () => tablePage(name), loading("Reading the table"));
    else fill(page, overviewPage, loading("Opening the folder"));
  }

  return { element, show };
}

function state({ loading, error, rows }) {
  if (loading !== null) return `${Math.round(loading * 100)}%`;
  if (error) return h("span.bad", { title: error }, icon("alert"));
  return rows !== null && compact(rows);
}
