/** One todo: why it is not running, its evidence and its attempts. */

import { capital, compact, dollars, words } from "../format";
import type { AttemptJson, ClosingJson, ExplainTodoResponseJson, GetTodoResponseJson, TallyJson } from "../gen/v1";
import { todoLabel, turnsInWords } from "../labels";
import { useLive } from "../live";
import { Badge, bullets, evidence, Facts, Loaded, names, TodoLinks, When } from "../parts/basics";
import { link, linkToTurn } from "../route";
import { AnswerGate, Unblock } from "./answers";
import { reach } from "./needs";

export const spentInWords = (spent: TallyJson): string =>
  `${turnsInWords(spent)} · ${compact(spent.tokens)} tokens · ${dollars(spent.costUsd)}`;

export function TodoDetails({ goal, id }: { goal: string; id: string }) {
  const live = useLive("TodoService/GetTodo", { goal, todo: id });
  const explained = useLive("DashboardService/ExplainTodo", { goal, todo: id }).data ?? {};
  return (
    <Loaded live={live}>
      {({ todo = {}, ...rest }) => {
        const { title, standing, closing, lease, body, gate, history, status } = todo;
        const [label, attempts] = [todoLabel({ standing, ...closing }), history?.attempts?.toReversed()];
        return (
          <>
            <h2 tabIndex={-1}>{title}</h2>
            <div class="line">
              <Badge label={label} />
              <span class="grow" />
              <a href={link({ view: "work", mode: "", around: id, todo: "" })}>Show in the graph</a>
            </div>
            {!closing && !lease && <WhyNot tone={label[1]} explained={{ why: rest.why, ...explained }} />}
            {gate && !closing && <AnswerGate goal={goal} id={id} />}
            {!gate && (status === "TODO_STATUS_BLOCKED" || status === "TODO_STATUS_DEFERRED") && (
              <Unblock goal={goal} id={id} />
            )}
            {body && <p class="prose">{body}</p>}
            {closing && <Result closing={closing} />}
            <h3>Details</h3>
            <Particulars todo={todo} {...rest} explained={explained} />
            {attempts && <h3>{closing ? "Earlier attempts" : "Latest attempts"}</h3>}
            {attempts?.map((attempt) => (
              <Attempt key={attempt.turn} attempt={attempt} />
            ))}
          </>
        );
      }}
    </Loaded>
  );
}

function WhyNot({ tone, explained: { why, hindrances } }: { tone: string; explained: ExplainTodoResponseJson }) {
  return (
    <section class={`callout ${tone}`} aria-label="Why it is not running">
      <h3>Why it is not running</h3>
      <p>
        It {why}
        {hindrances && ". What keeps each agent from it:"}
      </p>
      {bullets(
        hindrances?.map(({ why, agents }) => (
          <>
            <strong>{names(agents)}:</strong> {why}
          </>
        )),
      )}
    </section>
  );
}

function Result({ closing }: { closing: ClosingJson }) {
  const { summary, actor, time, turn, successors, noFollowup, compensations, flaky, leftBranch } = closing;
  return (
    <>
      <h3>Result</h3>
      {summary && <p class="prose">{summary}</p>}
      <Facts
        of={{
          Branch: leftBranch && "Its work is no longer on the goal's branch, so it does not count as done.",
          "Flaky check": flaky && "Its check failed, and passed when it was run again.",
          Evidence: evidence(closing.evidence),
          Finished: (
            <>
              by {actor}, <When time={time} />
              {turn && (
                <>
                  , in <a href={linkToTurn(turn)}>{turn}</a>
                </>
              )}
            </>
          ),
          "Followed by": successors && <TodoLinks ids={successors} />,
          "No follow-up": noFollowup,
          "Rolled back": bullets(compensations?.map(({ reason }) => reason)),
        }}
      />
    </>
  );
}

function Particulars({
  todo = {},
  check,
  faults,
  explained,
}: GetTodoResponseJson & { explained: ExplainTodoResponseJson }) {
  const { lease, after, uses, unblocks, follows, writes, needs, granted, gate, spent, history } = todo;
  const waiting = explained.dependants;
  return (
    <Facts
      of={{
        "Leased to": lease && (
          <>
            {lease.agent}
            {lease.turn && (
              <>
                , in <a href={linkToTurn(lease.turn)}>{lease.turn}</a>
              </>
            )}
            ; epoch {lease.fence?.epoch}, expires <When time={lease.expiresAt} />
          </>
        ),
        "Claimed by": !lease && todo.claim?.agent,
        "Holds up": gate && reach(gate),
        Kind: `${capital(words(todo.class, "TODO_CLASS"))}, ${words(todo.priority, "PRIORITY").toUpperCase()}`,
        "Added by": todo.author ?? "the owner",
        After: after && <TodoLinks ids={after} />,
        Before: waiting && <TodoLinks ids={waiting.ids} all={waiting.count} />,
        Uses: uses && <TodoLinks ids={uses} />,
        Unblocks: unblocks && <TodoLinks ids={[unblocks]} />,
        Follows: follows && <TodoLinks ids={[follows]} />,
        Writes: writes && <code>{writes.join(", ")}</code>,
        Needs: bullets(
          needs?.map((need) => (
            <>
              <code>{need}</code>
              {granted?.includes(need) && ", approved"}
            </>
          )),
        ),
        Check: check && (
          <>
            {check.name} {check.command && <code>{check.command}</code>}
          </>
        ),
        Covers: todo.covers?.join(", "),
        "Source faults": bullets(
          faults?.map(({ todo, status, detail }) => `${todo} is ${words(status, "SOURCE_STATUS")}: ${detail}`),
        ),
        Answers: bullets(
          history?.answers?.map(
            ({ question, approved, note = "" }) => `${question} ${approved ? "Approved" : "Rejected"}. ${note}`,
          ),
        ),
        Spent: spent && spentInWords(spent),
      }}
    />
  );
}

function Attempt({
  attempt: { turn, agent, kind, summary, nextStep, failure, checkOutput },
}: {
  attempt: AttemptJson;
}) {
  return (
    <div class="card attempt">
      <div class="line">
        <strong>{agent}</strong>
        <a class="id grow cut" href={linkToTurn(turn)}>
          {turn}
        </a>
        <Badge
          label={
            failure || kind === "RESULT_KIND_FAILED"
              ? [kind ? "failed" : "abandoned", "bad"]
              : [words(kind, "RESULT_KIND"), "quiet"]
          }
        />
      </div>
      {summary && <p class="prose">{summary}</p>}
      <Facts of={{ Failure: failure !== summary && failure, "Next step": nextStep }} />
      {checkOutput && <pre>{checkOutput}</pre>}
    </div>
  );
}
