// The picture of the joins: a box for each table, and a line from column to column.

import { svg } from "../dom.js";
import { counted, dotted, words } from "../format.js";
import { link } from "../routes.js";
import { arrange } from "./layout.js";

const [HEAD, ROW, LANE, GAP_X, GAP_Y, MARGIN] = [32, 22, 4, 60, 18, 28];
const FORK = 8;
const MAX_CHARACTERS = 36;

export function joinPicture(joins) {
  const { columns, paths } = arrange(joins);
  const ends = joins.map((join) => [join.child_columns.join(", "), join.parent_columns.join(", ")]);
  // A box lists its columns in the order of the tables that they lead to, so fewer lines cross.
  const ports = paths.flatMap((path, at) => [
    [path[0], ends[at][0], path[1]],
    [path.at(-1), ends[at][1], path.at(-2)],
  ]);
  ports.sort(([, , one], [, , other]) => one.height - other.height);
  for (const [node, key] of ports) (node.keys ??= new Set()).add(key);
  const [width, height] = place(columns);
  return svg(
    "svg.joins",
    {
      viewBox: `0 0 ${width} ${height}`,
      "--width": `${width}px`,
      role: "group",
      "aria-label": "Joins",
    },
    joins.map((join, at) => line(join, paths[at], ends[at])),
    columns
      .flat()
      .filter((node) => node.name)
      .map(box),
  );
}

const cut = (text) =>
  text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS - 1)}…` : text;
const tall = (node) => (node.name ? HEAD + ROW * node.keys.size + 6 : LANE);
const wide = ({ name, keys }) =>
  name
    ? Math.max(measured(name, "600 12.5px"), ...[...keys].map((key) => measured(key, "12px")))
    : 0;

/** Measured, since the font is whichever the system has. */
function measured(text, style) {
  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  ruler.font = `${style} ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(cut(text)).width;
}

/** Gives each node its x, y and width, and the picture its size. */
function place(columns) {
  const heights = columns.map((column) =>
    column.reduce((sum, node) => sum + tall(node) + GAP_Y, -GAP_Y),
  );
  const height = Math.max(...heights);
  let x = MARGIN;
  columns.forEach((column, at) => {
    const width = Math.max(...column.map(wide)) + 24;
    let y = MARGIN + (height - heights[at]) / 2;
    for (const node of column) {
      Object.assign(node, { x, y, width });
      y += tall(node) + GAP_Y;
    }
    x += width + GAP_X;
  });
  return [x - GAP_X + MARGIN, height + 2 * MARGIN];
}

function box({ name, keys, x, y, width }) {
  return svg(
    "a",
    { href: link("data", name), transform: `translate(${x} ${y})` },
    svg("title", name),
    svg("rect", { width, height: tall({ name, keys }), rx: 7 }),
    svg("path.rule", { d: `M0 ${HEAD}h${width}` }),
    svg("text.name", { x: 11, y: 20.5 }, cut(name)),
    [...keys].map((key, at) => svg("text", { x: 11, y: HEAD + ROW * at + 18 }, cut(key))),
  );
}

/** A fork stands at each end that has many rows. */
function line(join, path, [childKey, parentKey]) {
  const [child, parent] = [path[0], path.at(-1)];
  const way = parent.level < child.level ? -1 : 1;
  const edge = (node, side) => node.x + (side > 0 ? node.width : 0);
  const level = (node, key) => node.y + HEAD + ROW * [...node.keys].indexOf(key) + 14;
  const arrives = child === parent ? way : -way;
  const start = [edge(child, way), level(child, childKey)];
  const end = [edge(parent, arrives), level(parent, parentKey)];
  const bend = GAP_X / 2;
  const curve = ([x1, y1], [x2, y2], side) =>
    `h${way * FORK}C${x1 + way * bend} ${y1} ${x2 + side * bend} ${y2} ${x2 + side * FORK} ${y2}H${x2}`;
  const fork = ([x, y], side) => `M${x} ${y - 5}l${side * FORK} 5l${-side * FORK} 5`;
  let [at, d] = [start, `M${start}`];
  for (const lane of path.slice(1, -1)) {
    d += `${curve(at, [edge(lane, -way), lane.y], -way)}H${edge(lane, way)}`;
    at = [edge(lane, way), lane.y];
  }
  d += curve(at, end, arrives);
  const [from, , to] = join.cardinality.split("_");
  const title = dotted(
    words(join.cardinality),
    join.orphans && counted(join.orphans, "unmatched row"),
  );
  const forks =
    (from === "many" ? fork(start, way) : "") + (to === "many" ? fork(end, arrives) : "");
  return svg(`path.join.${join.cardinality}`, { d: d + forks }, svg("title", title));
}
