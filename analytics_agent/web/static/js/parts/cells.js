// A cell is shown exactly: digits are grouped and a long fraction is dimmed, but never rounded.

import { h } from "../dom.js";

const NUMBER_TYPES = /^(smallint|integer|bigint|numeric|real|double precision)(\(.*\))?$/;
const LABEL_NAMES = /(^|_)(id|key|code|zip|prefix|phone|no|year|yr)s?(_|$)/;

export const isNumber = (type) => NUMBER_TYPES.test(type);

/** The function that shows the cells of one column. */
export function cellsOf(name, type) {
  const measures = isNumber(type) && !LABEL_NAMES.test(name);
  return (value) => {
    if (value === null) return h("span.null", "NULL");
    if (value === "") return h("span.null", "empty");
    return measures ? digits(String(value)) : String(value);
  };
}

function digits(text) {
  const [, whole, fraction = ""] = text.match(/^(-?\d+)(\.\d+)?$/) ?? [];
  if (!whole || /^(19|20)\d\d$/.test(text)) return text; // perhaps a year
  const grouped = whole.replace(/\B(?=(\d{3})+$)/g, ",");
  const telling = Number(whole) ? /^(\.\d\d)(\d{5,})$/ : /^(\.0*[1-9]\d\d|\.00(?=0*$))(\d{5,})$/;
  const [, head = fraction, tail] = fraction.match(telling) ?? [];
  return [grouped + head, tail && h("span.tail", tail)];
}
