/** What has changed since this browser last showed the goal. */

import { useEffect, useState } from "preact/hooks";
import { count, dollars, num, span } from "../format";
import type { GetStatusResponseJson } from "../gen/v1";
import { now } from "../live";

const AWAY_MS = 30 * 60_000;

interface Look {
  at: number;
  incarnation?: string;
  done: number;
  costUsd: number;
}

export function Since({ status: { goal, progress, spend } }: { status: GetStatusResponseJson }) {
  const [before, setBefore] = useState<Look | null>(null);
  const look: Look = {
    at: now.use(),
    incarnation: goal?.incarnation,
    done: num(progress?.verified) + num(progress?.unverified),
    costUsd: num(spend?.lifetime?.costUsd),
  };
  useEffect(() => {
    if (document.hidden) return;
    const key = `rota.look.${goal?.id}`;
    const last = JSON.parse(localStorage.getItem(key) ?? "null") as Look | null;
    if (last && last.incarnation === look.incarnation && look.at - last.at > AWAY_MS) setBefore(last);
    localStorage.setItem(key, JSON.stringify(look));
  }, [Math.floor(look.at / 60_000), look.done, look.costUsd, document.hidden]);
  if (!before) return null;
  return (
    <p class="since muted">
      Since you last looked, {span(look.at - before.at)} ago: <strong>{count(look.done - before.done, "todo")}</strong>{" "}
      done and <strong>{dollars(look.costUsd - before.costUsd)}</strong> spent.
    </p>
  );
}
