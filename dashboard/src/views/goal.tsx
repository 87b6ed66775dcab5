/** What the goal is for, what proves it, and what keeps it open. */

import { command } from "../actions";
import { capital, num, words } from "../format";
import type { BranchJson, GetStatusResponseJson, GoalJson, RequirementJson, RequirementStatusJson } from "../gen/v1";
import type { Tone } from "../labels";
import { Badge, bullets, Empty, evidence, Facts, Panel, TodoLinks, When } from "../parts/basics";
import { type Choice, Controls } from "../parts/controls";
import { Amendments, describeCondition, describeTodo } from "./amendments";

const TONES: Partial<Record<RequirementStatusJson, Tone>> = {
  REQUIREMENT_STATUS_PASSED: "good",
  REQUIREMENT_STATUS_FAILED: "bad",
  REQUIREMENT_STATUS_PARTIAL: "ready",
  REQUIREMENT_STATUS_STALE: "ask",
};

export function Goal({ goal, status }: { goal: string; status: GetStatusResponseJson }) {
  const { goal: record = {}, route, requirements, obligations, branch } = status;
  const isFrozen = record.intent?.frozen;
  return (
    <div class="split even">
      <div class="stack">
        <Panel title="State">
          <StopAndResume goal={goal} record={record} />
        </Panel>
        {branch && <Branch branch={branch} />}
        <Panel title="What keeps it open">
          <div class="body">
            {bullets(route?.keepsOpen?.map(capital)) || <p>Nothing. The goal is complete.</p>}
            {obligations && <Facts of={{ "Planning owed": bullets(obligations.map(({ reason }) => reason)) }} />}
          </div>
        </Panel>
        <Panel
          title="Requirements"
          aside={
            route?.required && (
              <span class="muted">
                {num(route.passed)} of {route.required} met
              </span>
            )
          }
        >
          {requirements ? (
            <ul class="rows">
              {requirements.map((one) => (
                <Requirement key={one.condition?.id} requirement={one} />
              ))}
            </ul>
          ) : (
            <Empty title="No acceptance conditions">
              With an <code>[[acceptance]]</code> in the plan, agents keep planning until it holds.
            </Empty>
          )}
        </Panel>
      </div>
      <div class="stack">
        <Panel title="Intent" aside={<Badge label={isFrozen ? ["frozen", "ready"] : ["not frozen", "quiet"]} />}>
          <div class="body">
            <Intent record={record} />
            {!isFrozen && <Freeze goal={goal} record={record} />}
          </div>
        </Panel>
        <Amendments goal={goal} isFrozen={!!isFrozen} />
      </div>
    </div>
  );
}

function StopAndResume({ goal, record: { state, automationOff } }: { goal: string; record: GoalJson }) {
  const isStopped = state === "GOAL_STATE_STOPPED";
  const choice: Choice = isStopped
    ? {
        label: "Resume",
        isPrimary: true,
        command: () => command("GoalService/UpdateGoal", { goal, state: "GOAL_STATE_ACTIVE" }, `Resumed ${goal}.`),
      }
    : {
        label: "Stop",
        command: () => command("GoalService/UpdateGoal", { goal, state: "GOAL_STATE_STOPPED" }, `Stopped ${goal}.`),
      };
  return (
    <div class="body line">
      <p class="grow">
        {isStopped ? "Stopped: no turn begins. Open turns can still finish." : "Active: agents may begin turns."}
        {automationOff && " Automation is off, so timers are told to stop."}
      </p>
      <Controls topic={`${goal} state`} choices={[choice]} />
    </div>
  );
}

function Branch({ branch: { name, base, head, lost, health } }: { branch: BranchJson }) {
  return (
    <Panel title="Branch">
      <div class="body">
        <Facts
          of={{
            "Work lands on": <code>{name}</code>,
            "Started from": base && <code>{base}</code>,
            "Last seen at": head && <code title={head}>{head.slice(0, 12)}</code>,
            "No longer on it": lost && <TodoLinks ids={lost} />,
            "Check repair": health?.repairs && <TodoLinks ids={health.repairs} />,
          }}
        />
      </div>
    </Panel>
  );
}

/** All that freezing fixes is here, since this is what the owner reviews. */
function Intent({ record: { objective, acceptance, intent = {}, basis } }: { record: GoalJson }) {
  const { policy = {} } = intent;
  const allowed = policy.allow?.map((kind) => words(kind, "AMENDMENT_CLASS")).join(", ");
  return (
    <Facts
      of={{
        Objective: objective,
        Root: intent.root ?? "The objective",
        Acceptance: bullets(acceptance?.map(describeCondition)),
        "Non-goals": bullets(intent.nonGoals),
        "May write": intent.permissions ? <code>{intent.permissions.join(", ")}</code> : "Anywhere",
        "Stop if": bullets(intent.stopConditions),
        "May amend": allowed ? capital(allowed) : "Nothing without you",
        Proposers: policy.proposers?.join(", "),
        Verifiers: policy.verifiers?.join(", "),
        "Work graph": policy.verifyWorkGraph && "Changes need a verifier",
        Templates: bullets(
          policy.templates?.map(({ id, todo, capacity = 1 }) => `${id}, up to ${capacity}: ${describeTodo(todo)}`),
        ),
        "May gain": policy.delegatedPermissions && <code>{policy.delegatedPermissions.join(", ")}</code>,
        "Affected leases": capital(words(policy.inFlight, "LEASE_IMPACT")),
        "Out of policy": capital(words(policy.outOfPolicy, "OUT_OF_POLICY") || "reject"),
        Revision: (
          <>
            {basis?.revision} <code title={basis?.digest}>{basis?.digest?.slice(0, 19)}</code>
          </>
        ),
      }}
    />
  );
}

function Freeze({ goal, record: { basis } }: { goal: string; record: GoalJson }) {
  const choice: Choice = {
    label: "Freeze the intent",
    warns: `This cannot be undone. Nobody, not even you, can then change the root, the amendment policy or a condition that is not amendable, as they stand in revision ${basis?.revision}.`,
    command: () => command("AmendmentService/FreezeIntent", { goal, basis }, "Froze the intent."),
  };
  return <Controls topic={`${goal} intent`} choices={[choice]} />;
}

function Requirement({
  requirement: { condition, status, planned, completed, finding },
}: {
  requirement: RequirementJson;
}) {
  return (
    <li class="body">
      <div class="line">
        <h3 class="grow">{condition?.text}</h3>
        {condition?.optional && <span class="muted">optional</span>}
        <Badge label={[words(status, "REQUIREMENT_STATUS"), (status && TONES[status]) ?? "quiet"]} />
      </div>
      <Facts
        of={{
          "Proved by": condition?.check ? (
            <>
              the check <code>{condition.check}</code>
            </>
          ) : (
            "completed todos, or your word"
          ),
          Planned: planned && <TodoLinks ids={planned} />,
          Completed: completed && <TodoLinks ids={completed} />,
          "Last tested": finding && (
            <>
              by {finding.actor}, <When time={finding.time} />
              {!finding.verified && ", unverified"}
            </>
          ),
          Evidence: evidence(finding?.evidence),
        }}
      />
      {finding?.output && <pre>{finding.output}</pre>}
    </li>
  );
}
