/** Where a graph's todos and links go. */

import { Graph, layout, type Point } from "@dagrejs/dagre";
import type { LinkJson } from "../gen/v1";

export const NODE = { width: 196, height: 72 };
const MARGIN = 20;

export interface Drawing {
  width: number;
  height: number;
  corners: Map<string, Point>;
  /** An SVG path for each link. */
  paths: string[];
}

export function draw(ids: string[], links: LinkJson[]): Drawing {
  const graph = new Graph().setGraph({
    rankdir: "LR",
    nodesep: 14,
    edgesep: 8,
    ranksep: 44,
    marginx: MARGIN,
    marginy: MARGIN,
  });
  for (const id of ids) graph.setNode(key(id), { ...NODE });
  for (const { first, then } of links) graph.setEdge(key(first), key(then), {});
  layout(graph);

  const centre = (id?: string) => graph.node(key(id)) as Point;
  const paths = links.map(({ first, then }) => {
    const [from, to] = [centre(first), centre(then)];
    const bends = (graph.edge(key(first), key(then)) as { points: Point[] }).points.slice(1, -1);
    // Every other bend lies in a column of todos, and the link must pass that whole column level.
    const level = bends.filter((_, at) => at % 2).flatMap(({ x, y }) => [-1, 1].map((side) => edge({ x, y }, side)));
    return curve([edge(from, 1), ...level, edge(to, -1)]);
  });
  const corner = ({ x, y }: Point) => ({ x: x - NODE.width / 2, y: y - NODE.height / 2 });
  const { width = 0, height = 0 } = graph.graph() as Partial<Drawing>;
  return { width, height, paths, corners: new Map(ids.map((id) => [id, corner(centre(id))])) };
}

/** The library keeps nodes in plain objects, where a todo named `constructor` would be mistaken. */
const key = (id = ""): string => `todo:${id}`;

const edge = ({ x, y }: Point, side: number): Point => ({ x: x + (side * NODE.width) / 2, y });

function curve(points: Point[]): string {
  const step = ({ x, y }: Point, at: number) => {
    const last = points[at - 1];
    return last ? `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
  };
  return points.map(step).join("");
}
