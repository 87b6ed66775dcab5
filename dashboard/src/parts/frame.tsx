/** The header, and the two kinds of notice. */

import { unanswered } from "../actions";
import { capped, clock, count, sum } from "../format";
import { lostAt, useLive } from "../live";
import { dismiss, notices } from "../notices";
import { linkTo, route } from "../route";
import { signOut, useIsOwner } from "../session";
import { Store } from "../store";
import { Badge, type Parent } from "./basics";

const THEME_KEY = "rota.theme";
const THEMES = ["auto", "light", "dark"];
const theme = new Store("");

function setTheme(name: string): void {
  localStorage.setItem(THEME_KEY, name);
  document.documentElement.dataset.theme = name;
  theme.set(name);
}
setTheme(localStorage.getItem(THEME_KEY) ?? "auto");

export function Header({ children }: Parent) {
  const [{ goal }, chosen] = [route.use(), theme.use()];
  return (
    <header class="top">
      <button class="skip" onClick={() => document.querySelector("main")?.focus()}>
        Skip to content
      </button>
      <nav class="place" aria-label="Goals">
        <img src="/icon.svg" alt="Rota" width="22" height="22" />
        {goal ? <Place goal={goal} /> : <strong>Rota</strong>}
      </nav>
      {children}
      <div class="account">
        {!useIsOwner() && <Badge label={["read only", "quiet"]} />}
        <button
          class="plain"
          aria-label={`Theme: ${chosen}`}
          title={`Theme: ${chosen}`}
          onClick={() => setTheme(THEMES[THEMES.indexOf(chosen) + 1] ?? "auto")}
        >
          <span class={`theme ${chosen}`} />
        </button>
        <button class="plain" onClick={() => void signOut()}>
          Sign out
        </button>
      </div>
    </header>
  );
}

/** The way to the other goals, with how much in them needs a person. */
function Place({ goal }: { goal: string }) {
  const others = useLive("DashboardService/ListGoalSummaries", {}).data?.goals?.filter((other) => other.goal !== goal);
  const elsewhere = sum(others?.map((other) => other.attentionCount) ?? []);
  return (
    <>
      <a href={linkTo("")}>
        Goals
        {elsewhere > 0 && (
          <span class="counter" title={`${count(elsewhere, "thing")} in other goals`}>
            {capped(elsewhere)}
          </span>
        )}
      </a>
      <span class="muted">/</span>
      <strong>{goal}</strong>
    </>
  );
}

export function LostNotice() {
  const [since, waiting] = [lostAt.use(), unanswered.use().length];
  if (!since) return null;
  return (
    <p class="lost" role="alert">
      <strong>Connection lost.</strong> This is how things stood at {clock(since)}. The page keeps trying
      {waiting > 0 && `, also to send ${count(waiting, "action")}`}; if the daemon has stopped, <code>rota ui</code>{" "}
      starts it.
    </p>
  );
}

export function Notices() {
  return (
    <div class="notices" role="status">
      {notices.use().map((notice) => (
        <p class={notice.isBad ? "bad" : "good"}>
          <span>{notice.text}</span>
          <button class="plain" onClick={() => dismiss(notice)}>
            Dismiss
          </button>
        </p>
      ))}
    </div>
  );
}
