// A conversation's runs, drawn from one stream: first those on record, then what happens now.

import { events } from "../api.js";
import { h } from "../dom.js";
import { empty, failed } from "../parts/states.js";
import { runView } from "./run.js";

const ABOVE_ANSWER_PX = 120;
const GONE = "This conversation was renamed or deleted. A question starts it anew.";

export function thread(name, scroller, onBusy) {
  const element = h(".runs");
  const runs = [];
  const left = new AbortController();
  const scrolling = keepInSight(scroller, element);

  /** Draws the runs that are not yet drawn to their end. */
  async function follow() {
    if (runs.length && !runs.at(-1).ended) runs.pop();
    element.replaceChildren(...runs.map((run) => run.element));
    scrolling.resume();
    onBusy(true);
    const stream = events("conversation/events", { name, skip_runs: runs.length }, left.signal);
    try {
      for await (const event of stream) {
        if (event.type === "question") {
          runs.at(-1)?.end();
          runs.push(runView(event.text));
          element.append(runs.at(-1).element);
        } else runs.at(-1).add(event);
      }
      if (runs.length) runs.at(-1).end();
      else element.append(empty("Nothing here", GONE));
    } catch (error) {
      if (left.signal.aborted) return;
      element.append(failed(error, follow));
    }
    onBusy(false);
  }

  function leave() {
    left.abort();
    scrolling.stop();
  }

  return { element, follow, leave };
}

/** Keeps what is new in sight, but never past an answer's start, until the reader takes over. */
function keepInSight(scroller, content) {
  let following = true;
  scroller.onwheel = scroller.onpointerdown = scroller.onkeydown = () => (following = false);
  const observer = new ResizeObserver(() => {
    if (!following) return;
    const answer = content.lastElementChild?.querySelector(".answer");
    scroller.scrollTop = answer ? answer.offsetTop - ABOVE_ANSWER_PX : scroller.scrollHeight;
  });
  observer.observe(content);
  return { resume: () => (following = true), stop: () => observer.disconnect() };
}
