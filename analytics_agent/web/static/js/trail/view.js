// Trail: every session of the workspace, whichever host or command opened it.

import { get } from "../api.js";
import { h, put } from "../dom.js";
import { counted, dotted, moment, words } from "../format.js";
import { picture } from "../parts/artifacts.js";
import { sourceSheet } from "../parts/figures.js";
import { frame, heading, item, relist, section } from "../parts/frame.js";
import { action, empty, fill, verdict } from "../parts/states.js";
import { link } from "../routes.js";
import { exportReport } from "./report.js";
import { stepView } from "./steps.js";

const PAGE_SESSIONS = 50;

export function trailView() {
  const { element, list, pane } = frame(
    "Sessions",
    h("button.quiet", { onclick: () => show(selected) }, "Refresh"),
  );
  let sessions = [];
  let selected;

  async function listFrom(offset) {
    const page = await get("sessions", { offset });
    sessions = [...sessions.slice(0, offset), ...page.sessions];
    return page.next_offset;
  }

  function draw(shown, next) {
    const items = sessions.map((one) => entry(one, shown));
    const older =
      next &&
      action("button.quiet", "Older sessions", async () => draw(shown, await listFrom(next)));
    relist(list, items.length ? [...items, older] : [h("p.nothing", "None yet.")]);
  }

  function show(id) {
    selected = id;
    const page = h(".page.stack");
    put(pane, page);
    fill(page, async () => {
      // Choosing an older session keeps the pages that led to it.
      const known = sessions.findIndex((one) => one.session_id === id);
      const next = await listFrom(known >= PAGE_SESSIONS ? known : 0);
      const shown = id ?? sessions[0]?.session_id;
      if (selected === id) draw(shown, next);
      if (shown) return session(shown);
      return empty(
        "Nothing has run yet",
        "Every query is recorded here, from this page, the command line or an MCP host.",
      );
    });
  }

  return { element, show };
}

function entry({ session_id, client, created_at, executions, evidence, status }, shown) {
  const facts = dotted(
    moment(created_at),
    counted(executions, "execution"),
    evidence && counted(evidence, "claim"),
  );
  const selected = session_id === shown;
  return item(link("trail", session_id), selected, client, status && verdict(status), facts);
}

async function session(id) {
  const first = await get(`sessions/${id}`);
  const { client, created_at, mode, analysis_design } = first.trail.session;
  const facts = dotted(moment(created_at), mode, words(analysis_design), id);
  const report = h(
    "button.primary",
    { onclick: () => exportReport(id, first.trail.steps) },
    "Export report",
  );
  if (!first.trail.steps.length)
    return [heading(client, facts), empty("An empty session", "It has run nothing.")];
  return [heading(client, facts, report), await stretch(id, first)];
}

/** One page of a session's steps, with their lineage. */
async function stretch(id, { trail: { steps, sources, next_offset }, lineage_svg, claims }) {
  const lines = steps.map((step) => stepView(step, claims[step.id]));
  const lineage = await picture(lineage_svg, "image/svg+xml", "Lineage, from files to claims");
  const more =
    next_offset &&
    action("button", "Later steps", async () => {
      more.replaceWith(await stretch(id, await get(`sessions/${id}`, { offset: next_offset })));
    });
  return h(
    ".stack",
    sources.length && h(".card.scroller.picture", lineage),
    section("Steps", h(".steps", lines)),
    sources.length && section("Read from", sourceSheet(sources)),
    more,
  );
}
