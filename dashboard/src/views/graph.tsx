/** What waits for what, drawn from left to right. */

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { count, num } from "../format";
import type { CardJson, LinkJson } from "../gen/v1";
import { todoLabel } from "../labels";
import { useLive } from "../live";
import { Loaded, Panel } from "../parts/basics";
import { link, linkToTodo } from "../route";
import { draw, NODE } from "./layout";

/** Smaller than this, titles cannot be read, so the graph scrolls instead. */
const SMALLEST_FIT = 0.7;
const ZOOM_STEP = 1.25;

export function Graph({ goal, around }: { goal: string; around: string }) {
  const live = useLive("DashboardService/GetGraph", { goal, around });
  return (
    <Loaded live={live}>
      {({ cards = [], links = [], more }) => {
        const linked = new Set(links.flatMap(({ first, then }) => [first, then]));
        const loose = cards.filter(({ todo }) => !linked.has(todo));
        return (
          <div class="stack">
            {(around || num(more) > 0) && (
              <p class="muted">
                {around ? `The todos nearest to ${around}. ` : "The todos nearest to what is happening now. "}
                {num(more) > 0 && `That leaves out ${count(more, "unfinished todo")}. `}
                {around ? (
                  <a href={link({ around: "" })}>Back to the whole goal</a>
                ) : (
                  "Open one to centre the graph on it."
                )}
              </p>
            )}
            {links.length > 0 && (
              <Drawn cards={cards.filter(({ todo }) => linked.has(todo))} links={links} centre={around} />
            )}
            {loose.length > 0 && (
              <Panel title={links.length > 0 ? "Not linked to those" : "No dependencies among these"}>
                <div class="loose">
                  {loose.map((card) => (
                    <Node key={card.todo} card={card} />
                  ))}
                </div>
              </Panel>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}

function Drawn({ cards, links, centre }: { cards: CardJson[]; links: LinkJson[]; centre: string }) {
  const ids = cards.map(({ todo = "" }) => todo);
  const { width, height, corners, paths } = useMemo(() => draw(ids, links), [JSON.stringify([ids, links])]);
  const [frame, [zoom, setZoom], [near, setNear]] = [useRef<HTMLDivElement>(null), useState(0), useState("")];
  useLayoutEffect(() => {
    if (!zoom) return setZoom(Math.min(1, Math.max(SMALLEST_FIT, (frame.current?.clientWidth ?? width) / width)));
    // Once, when it first has its size: what matters most may be far from the corner.
    const first = cards.find(({ todo, standing }) => (centre ? todo === centre : standing !== "STANDING_DONE"));
    const { x = 0, y = 0 } = corners.get(first?.todo ?? "") ?? {};
    const { clientWidth = 0, clientHeight = 0 } = frame.current ?? {};
    frame.current?.scrollTo((x + NODE.width / 2) * zoom - clientWidth / 2, (y + NODE.height) * zoom - clientHeight / 2);
  }, [zoom > 0]);

  const buttons = (
    <div class="switch" role="group" aria-label="Zoom">
      <button aria-label="Zoom out" onClick={() => setZoom(Math.max(0.2, zoom / ZOOM_STEP))}>
        −
      </button>
      <button aria-label="Zoom in" onClick={() => setZoom(Math.min(1.5, zoom * ZOOM_STEP))}>
        +
      </button>
    </div>
  );
  return (
    <Panel title="Dependencies" aside={buttons}>
      <div class="graph" ref={frame}>
        <div style={{ width: `${width}px`, height: `${height}px`, zoom: String(zoom || 1) }}>
          <svg width={width} height={height} aria-hidden="true">
            <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="5" markerHeight="5" orient="auto">
              <path d="M0,0L8,4L0,8z" />
            </marker>
            {links.map(({ first, then, kind }, at) => (
              <path d={paths[at]} class={near === first || near === then ? "link near" : "link"} data-kind={kind} />
            ))}
          </svg>
          {cards.map((card) => {
            const [{ x, y } = { x: 0, y: 0 }, point] = [corners.get(card.todo ?? ""), () => setNear(card.todo ?? "")];
            return (
              <div
                key={card.todo}
                class={card.todo === centre ? "placed centre" : "placed"}
                style={{ left: `${x}px`, top: `${y}px`, width: `${NODE.width}px`, height: `${NODE.height}px` }}
                onPointerEnter={point}
                onFocusIn={point}
                onPointerLeave={() => setNear("")}
              >
                <Node card={card} />
              </div>
            );
          })}
        </div>
      </div>
    </Panel>
  );
}

function Node({ card }: { card: CardJson }) {
  const [text, tone] = todoLabel(card);
  return (
    <a class={`node ${tone}`} href={linkToTodo(card.todo)} title={`${card.todo} ${card.why}`}>
      <span class="clamp">{card.title}</span>
      <span class="state cut">
        {text}
        {card.agent && ` · ${card.agent}`}
      </span>
    </a>
  );
}
