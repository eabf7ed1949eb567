// The editor's text. It survives a reload, and other views can hand it a query.

import { go } from "../routes.js";

export const draft = {
  read: () => sessionStorage.getItem("sql") ?? "",
  write: (text) => sessionStorage.setItem("sql", text),
  /** A query that waits for the editor to take it. */
  offered: null,
};

export function openInEditor(sql) {
  draft.offered = sql;
  go("sql");
}
