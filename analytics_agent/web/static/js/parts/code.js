// Colours for SQL, Python and JSON. It only splits text, so a wrong guess costs only a colour.

import { h } from "../dom.js";

const set = (text) => new Set(text.trim().split(/\s+/));
const SQL_WORDS = set(`
  all analyse analyze and any array as asc between both by case cast check collate column constraint
  create cross current_date current_time current_timestamp current_user default desc distinct do else
  end except exists explain false fetch filter for foreign from full grant group having ilike in inner
  intersect interval into is join lateral leading left like limit natural not null nulls offset on only
  or order outer over partition primary recursive references right select some table then to trailing
  true union unique user using values when where window with within`);
const LANGUAGES = {
  sql: {
    pieces: /(--.*|\/\*[^]*?(?:\*\/|$))|('[^']*'?)|"[^"]*"|\b(\d[\d._]*)|(\w+)/g,
    words: SQL_WORDS,
  },
  python: {
    pieces: /(#.*)|("""[^]*?"""|'[^'\n]*'|"[^"\n]*")|\b(\d[\d._]*)|(\w+)/g,
    words: set(`and as class def elif else except false for from if import in is lambda none not or
      return true try while with yield`),
  },
  json: {
    pieces: /("(?:[^"\\]|\\.)*"(?=:))|("(?:[^"\\]|\\.)*")|\b(\d[\d.]*)|(\w+)/g,
    words: set("true false null"),
  },
};
const MAX_COLOURED_CHARACTERS = 30_000;

export function coloured(text, language) {
  if (!LANGUAGES[language] || text.length > MAX_COLOURED_CHARACTERS) return [text];
  const { pieces, words } = LANGUAGES[language];
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(pieces)) {
    const [piece, comment, string, number, word] = match;
    const keyword = words.has(word?.toLowerCase());
    const kind = comment
      ? "comment"
      : string
        ? "string"
        : number
          ? "literal"
          : keyword && "keyword";
    if (!kind) continue;
    parts.push(text.slice(end, match.index), h(`span.${kind}`, piece));
    end = match.index + piece.length;
  }
  return [...parts, text.slice(end)];
}

export const codeBlock = (text, language) =>
  h("pre.code", { tabindex: 0 }, coloured(text.trim(), language));

/** With each of a result's rows on one line. */
export function jsonBlock(value) {
  const flat = /\[\n[^[\]{}]{0,2000}?\n *\]/g;
  const text = JSON.stringify(value, null, 2).replace(flat, (list) =>
    list.replace(/,\n */g, ", ").replace(/\n */g, ""),
  );
  return codeBlock(text, "json");
}

/** A name as SQL needs it written. */
export function identifier(name) {
  const plain = /^[a-z_][a-z0-9_]*$/.test(name) && !SQL_WORDS.has(name);
  return plain ? name : `"${name.replaceAll('"', '""')}"`;
}
