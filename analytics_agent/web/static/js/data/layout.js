// Orders tables in columns so that joins run left to right and seldom cross.

const SWEEPS = 6;

/**
 * Gives columns of nodes, and for each join its path of nodes. A node is a table, or a nameless
 * lane that keeps room for a join passing by.
 */
export function arrange(joins) {
  const names = new Set(joins.flatMap(({ child, parent }) => [child, parent]));
  const nodes = new Map([...names].map((name) => [name, { name, next: [], beside: [] }]));
  const ends = joins.map(({ child, parent }) => {
    const [from, to] = [nodes.get(child), nodes.get(parent)];
    const [left, right] = reaches(to, from) ? [to, from] : [from, to]; // a cycle is drawn backwards
    if (left !== right) left.next.push(right);
    return [from, to];
  });
  setLevels([...nodes.values()]);
  const paths = ends.map(([from, to]) => [from, ...lanes(from, to), to]);
  for (const path of paths) {
    path.slice(1).forEach((node, at) => {
      node.beside.push(path[at]);
      path[at].beside.push(node);
    });
  }
  const levels = Map.groupBy(new Set(paths.flat()), (node) => node.level);
  const columns = [...levels].sort(([a], [b]) => a - b).map(([, column]) => column);
  untangle(columns);
  return { columns, paths };
}

function reaches(from, to, seen = new Set()) {
  if (from === to) return true;
  if (seen.has(from)) return false;
  seen.add(from);
  return from.next.some((node) => reaches(node, to, seen));
}

/** Each table stands as far left as its children allow; one with none moves up to its parents. */
function setLevels(nodes) {
  const childrenOf = (node) => nodes.filter((other) => other.next.includes(node));
  const level = (node) => (node.level ??= Math.max(-1, ...childrenOf(node).map(level)) + 1);
  nodes.forEach(level);
  for (const node of nodes.filter((one) => one.level === 0 && one.next.length)) {
    node.level = Math.min(...node.next.map((parent) => parent.level)) - 1;
  }
}

function lanes(from, to) {
  const span = to.level - from.level;
  return Array.from({ length: Math.abs(span) - 1 }, (_, at) => ({
    level: from.level + Math.sign(span) * (at + 1),
    beside: [],
  }));
}

/** Sweeps to and fro, moving each node to the mean height of its neighbours in the last column. */
function untangle(columns) {
  const number = (column) =>
    column.forEach((node, at) => (node.height = (at + 0.5) / column.length));
  columns.forEach(number);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const step = sweep % 2 ? 1 : -1;
    for (const column of step === 1 ? columns : columns.toReversed()) {
      for (const node of column) {
        const near = node.beside.filter((other) => other.level === node.level - step);
        if (near.length)
          node.height = near.reduce((sum, other) => sum + other.height, 0) / near.length;
      }
      number(column.sort((a, b) => a.height - b.height));
    }
  }
}
