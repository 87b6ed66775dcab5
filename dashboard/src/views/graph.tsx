/** What waits for what, drawn from left to right. */

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { count, num } from "../format";
import type { GetGraphResponseJson } from "../gen/v1";
import { todoLabel } from "../labels";
import { useLive } from "../live";
import { Empty, Loaded, Panel } from "../parts/basics";
import { link, linkToTodo } from "../route";
import { type Cluster, clusters, draw, NODE } from "./layout";

/** Smaller than this, titles cannot be read, so the graph scrolls instead. */
const SMALLEST_FIT = 0.7;
const ZOOM = { least: 0.2, most: 1.5, step: 1.25 };

export function Graph({ goal, around }: { goal: string; around: string }) {
  return (
    <Loaded live={useLive("DashboardService/GetGraph", { goal, around })}>
      {(graph) => (
        <div class="stack">
          {(around || num(graph.more) > 0) && (
            <p class="muted">
              The todos nearest to {around || "what is happening now"}.{" "}
              {num(graph.more) > 0 && `That leaves out ${count(graph.more, "unfinished todo")}. `}
              {around ? (
                <a href={link({ around: "" })}>Back to the whole goal</a>
              ) : (
                "Open one to centre the graph on it."
              )}
            </p>
          )}
          {graph.cards ? (
            <Canvas graph={graph} centre={around} />
          ) : (
            <Panel title="Dependencies">
              <Empty title="Nothing is unfinished">The list has the todos that are done.</Empty>
            </Panel>
          )}
        </div>
      )}
    </Loaded>
  );
}

function Canvas({ graph, centre }: { graph: GetGraphResponseJson; centre: string }) {
  const parts = useMemo(() => clusters({ cards: graph.cards ?? [], links: graph.links ?? [] }), [graph]);
  const frame = useRef<HTMLDivElement>(null);
  // 0 until the graph has been measured.
  const [zoom, setZoom] = useState(0);
  useLayoutEffect(() => {
    const box = frame.current!;
    if (zoom) scrollToFocus(box);
    else setZoom(Math.max(SMALLEST_FIT, box.clientWidth / box.scrollWidth));
  }, [zoom > 0]);

  const buttons = (
    <div class="switch" role="group" aria-label="Zoom">
      <button aria-label="Zoom out" onClick={() => setZoom(Math.max(ZOOM.least, zoom / ZOOM.step))}>
        −
      </button>
      <button aria-label="Zoom in" onClick={() => setZoom(Math.min(ZOOM.most, zoom * ZOOM.step))}>
        +
      </button>
    </div>
  );
  return (
    <Panel title="Dependencies" aside={buttons}>
      <div class="graph" ref={frame}>
        <svg width="0" height="0" aria-hidden="true">
          <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="5" markerHeight="5" orient="auto">
            <path d="M0,0L8,4L0,8z" />
          </marker>
        </svg>
        <div class="clusters" style={{ zoom: String(zoom || 1) }}>
          {parts.map((cluster) => (
            <Drawn key={cluster.cards[0]?.todo} cluster={cluster} centre={centre} />
          ))}
        </div>
      </div>
    </Panel>
  );
}

/** What matters most may be far from the corner. */
function scrollToFocus(box: HTMLElement): void {
  const focus = [".centre", ".node.active", ".node:not(.good)"].map((kind) => box.querySelector(kind)).find(Boolean);
  if (!focus) return;
  const [node, view] = [focus.getBoundingClientRect(), box.getBoundingClientRect()];
  const middle = (start: number, end: number) => (start + end) / 2;
  box.scrollTo(
    middle(node.left, node.right) - middle(view.left, view.right),
    node.bottom > view.bottom ? node.top - middle(view.top, view.bottom) : 0,
  );
}

function Drawn({ cluster, centre }: { cluster: Cluster; centre: string }) {
  const { cards, links } = cluster;
  const shape = JSON.stringify([cards.map(({ todo }) => todo), links]);
  const { width, height, corners, paths } = useMemo(() => draw(cluster), [shape]);
  const [near, setNear] = useState<string>();
  return (
    <div style={{ width: `${width}px`, height: `${height}px` }}>
      {links.length > 0 && (
        <svg width={width} height={height} aria-hidden="true">
          {links.map(({ first, then, kind }, at) => (
            <path d={paths[at]} class={near === first || near === then ? "link near" : "link"} data-kind={kind} />
          ))}
        </svg>
      )}
      {cards.map((card, at) => {
        const [{ todo, title, why, agent }, [text, tone]] = [card, todoLabel(card)];
        return (
          <a
            key={todo}
            class={`node ${tone} ${todo === centre ? "centre" : ""}`}
            href={linkToTodo(todo)}
            title={`${todo} ${why}`}
            style={{
              left: `${corners[at]?.x}px`,
              top: `${corners[at]?.y}px`,
              width: `${NODE.width}px`,
              height: `${NODE.height}px`,
            }}
            onPointerEnter={() => setNear(todo)}
            onFocus={() => setNear(todo)}
            onPointerLeave={() => setNear(undefined)}
            onBlur={() => setNear(undefined)}
          >
            <span class="clamp">{title}</span>
            <span class="state cut">
              {text}
              {agent && ` · ${agent}`}
            </span>
          </a>
        );
      })}
    </div>
  );
}
