/** Where a graph's todos and links go. */

import { type EdgeLabel, Graph, type GraphLabel, graphlib, layout, type NodeLabel, type Point } from "@dagrejs/dagre";
import type { CardJson, LinkJson } from "../gen/v1";

export const NODE = { width: 196, height: 72 };

/** Todos that are linked to each other, and to no others. */
export interface Cluster {
  cards: CardJson[];
  links: LinkJson[];
}

export interface Drawing {
  width: number;
  height: number;
  /** The top left corner of each card. */
  corners: Point[];
  /** An SVG path for each link. */
  paths: string[];
}

/** The library keeps nodes in plain objects, where a todo named `constructor` would be mistaken. */
const key = (id = ""): string => `todo:${id}`;

function graphOf({ cards, links }: Cluster): Graph<GraphLabel, NodeLabel, EdgeLabel> {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>().setGraph({
    rankdir: "LR",
    nodesep: 14,
    edgesep: 8,
    ranksep: 44,
  });
  for (const { todo } of cards) graph.setNode(key(todo), { ...NODE });
  for (const { first, then } of links) graph.setEdge(key(first), key(then), {});
  return graph;
}

/** The largest first. Laid out together, many small ones would make one tall column. */
export function clusters({ cards, links }: Cluster): Cluster[] {
  const groups = graphlib.alg.components(graphOf({ cards, links })).sort((a, b) => b.length - a.length);
  return groups.map((keys) => ({
    cards: cards.filter(({ todo }) => keys.includes(key(todo))),
    links: links.filter(({ first }) => keys.includes(key(first))),
  }));
}

export function draw(cluster: Cluster): Drawing {
  if (cluster.links.length === 0) return { ...NODE, corners: [{ x: 0, y: 0 }], paths: [] };
  const graph = graphOf(cluster);
  layout(graph);

  const centre = (id?: string) => graph.node(key(id)) as Point;
  const paths = cluster.links.map(({ first, then }) => {
    const bends = graph.edge(key(first), key(then)).points?.slice(1, -1) ?? [];
    // Every other bend lies in a column of todos, and the link must pass that whole column level.
    const level = bends.filter((_, at) => at % 2).flatMap((bend) => [side(bend, -1), side(bend, 1)]);
    return curve([side(centre(first), 1), ...level, side(centre(then), -1)]);
  });
  const corners = cluster.cards.map(({ todo }) => ({
    x: side(centre(todo), -1).x,
    y: centre(todo).y - NODE.height / 2,
  }));
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, corners, paths };
}

const side = ({ x, y }: Point, direction: number): Point => ({ x: x + (direction * NODE.width) / 2, y });

function curve(points: Point[]): string {
  const step = ({ x, y }: Point, at: number) => {
    const last = points[at - 1];
    return last ? `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
  };
  return points.map(step).join("");
}
