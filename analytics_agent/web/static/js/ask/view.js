// Ask: conversations at the side, and one of them in the pane.

import { get, send } from "../api.js";
import { h, icon, put } from "../dom.js";
import { counted, dotted, moment } from "../format.js";
import { field, form } from "../parts/dialogs.js";
import { frame, item, relist } from "../parts/frame.js";
import { empty, failed, later, ticked } from "../parts/states.js";
import { go, link } from "../routes.js";
import { composer } from "./composer.js";
import { thread } from "./thread.js";

export function askView() {
  const { element, list, pane } = frame(
    "Conversations",
    h("button.quiet", { onclick: () => go("ask") }, icon("plus"), "New"),
  );
  const entry = composer({
    ask,
    stop: () => send("POST", "conversation/stop", { query: { name: selected } }),
  });
  const page = h(".page.narrow.stack");
  const [title, scroller] = [h("header.title"), h(".thread", page)];
  let selected, shown;
  put(pane, title, scroller, h(".dock", entry.element)).classList.add("docked");

  async function refresh() {
    try {
      const { conversations, running } = await get("conversations");
      const items = conversations.map(({ name, runs, updated_at }) =>
        item(
          link("ask", name),
          name === selected,
          name,
          running.includes(name) && h("i.spinner"),
          dotted(counted(runs, "question"), moment(updated_at)),
        ),
      );
      relist(list, items.length ? items : [h("p.nothing", "None yet.")]);
    } catch (error) {
      put(list, failed(error, refresh));
    }
  }

  async function ask(question) {
    const { conversation } = await send("POST", "questions", {
      body: { question, conversation: selected },
    });
    if (conversation === selected) shown.follow();
    else go("ask", conversation);
  }

  function show(name) {
    if (name && name === selected) return refresh();
    shown?.leave();
    selected = name;
    entry.busy(false);
    entry.focus();
    refresh();
    put(title);
    if (!name) return put(page, later(welcome));
    shown = thread(name, scroller, (busy) => {
      entry.busy(busy);
      refresh();
    });
    put(
      title,
      h("h1", name),
      h("button.quiet", { onclick: () => rename(name) }, "Rename"),
      h("button.quiet", { onclick: () => remove(name) }, "Delete"),
    );
    put(page, shown.element);
    shown.follow();
  }

  async function welcome() {
    const { obstacle } = await get("agent");
    entry.element.hidden = Boolean(obstacle);
    if (!obstacle) {
      return empty(
        "Ask about your data",
        "Every figure in an answer is checked against a query's result. Click one to see its cell.",
      );
    }
    const others = h("p", "Data, SQL and Trail work without one.");
    return empty(
      "Ask needs a language model",
      null,
      h("pre.card.advice", ticked(obstacle)),
      others,
    );
  }

  return { element, show };
}

function rename(name) {
  return form(
    "Rename the conversation",
    "Rename",
    field("Name", "new_name", { value: name, required: true, maxlength: 200 }),
    async (body) => {
      await send("PATCH", "conversation", { query: { name }, body });
      go("ask", body.new_name);
    },
  );
}

function remove(name) {
  const text = h(
    "p",
    "Its questions and answers will be deleted. The trail keeps the queries that it ran.",
  );
  return form("Delete this conversation?", "Delete", text, async () => {
    await send("DELETE", "conversation", { query: { name } });
    go("ask");
  });
}
