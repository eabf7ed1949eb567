// The address is #/view/item, so that reload, back and bookmarks work.

export const link = (view, item) => `#/${view}${item ? `/${encodeURIComponent(item)}` : ""}`;

export function current() {
  const [, view, item] = location.hash.split("/");
  try {
    return { view, item: item ? decodeURIComponent(item) : undefined };
  } catch {
    return { view };
  }
}

/** Shows it anew even if it is the current one. */
export function go(view, item) {
  if (location.hash === link(view, item)) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = link(view, item);
}
