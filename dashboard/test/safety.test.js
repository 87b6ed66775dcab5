import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { blank, button, GATED, open, see, start, tokenOf } from "./fixture.js";
import { VIEWS } from "./scene.js";

const APPROVAL = { goal: "g", operationId: "1", gate: "go-live", verdict: "approve" };
const ANSWER_GATE = "/api/rota.v1.TodoService/AnswerGate";

test("a link works once, and leaves no token in an address, a cookie or the log", async (t) => {
  const daemon = await start(t, GATED);
  const [link, page, other] = await Promise.all([daemon.rota(["ui", "--print"]), blank(t, daemon), blank(t, daemon)]);
  const addresses = [];
  page.on("request", (request) => addresses.push(request.url()));
  await page.goto(link);
  await see(page, "Publish version 2?");
  const { entries } = await (await page.context().newCDPSession(page)).send("Page.getNavigationHistory");
  assert.doesNotMatch([...addresses, ...entries.map(({ url }) => url), daemon.log].join(), /rota_[0-9a-f]{64}/);
  assert.deepEqual(await page.context().cookies(), []);

  await other.goto(link);
  await see(other, "That link has been used");
  await page.goto(link);
  await see(page, "You are signed in as before.");

  await button(page, "Sign out").click();
  await see(page, "You have signed out.");
  assert.equal((await daemon.call("AdminService/ListTokens", {})).tokens.length, 1);
});

test("another site can neither read, act nor frame the page", async (t) => {
  const daemon = await start(t, GATED);
  const page = await open(t, daemon);
  const site = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  t.after(() => site.close());
  await once(site, "listening");
  const [other, token] = [await page.context().newPage(), await tokenOf(page)];

  // Another port of the same host would share its cookies.
  await other.goto(`http://127.0.0.1:${site.address().port}/`);
  const outcomes = await other.evaluate(
    async ([url, body, token]) => {
      const attempt = (options) =>
        fetch(url, { method: "POST", body, credentials: "include", ...options }).then(
          (response) => response.text(),
          () => "failed",
        );
      return [
        localStorage.length,
        await attempt({}),
        await attempt({ mode: "no-cors" }),
        await attempt({ headers: { authorization: `Bearer ${token}` } }),
      ];
    },
    [daemon.url + ANSWER_GATE, JSON.stringify(APPROVAL), token],
  );
  assert.deepEqual(
    outcomes.map((outcome) => outcome === "failed" || !outcome),
    [true, true, true, true],
  );
  await other.setContent(`<iframe src="${daemon.url}"></iframe>`);
  assert.match(other.frames()[1].url(), /^chrome-error:/);

  // The daemon refuses by itself, and does not leave it to the browser.
  const headers = { authorization: `Bearer ${token}`, origin: other.url().slice(0, -1) };
  assert.equal(
    (await fetch(daemon.url + ANSWER_GATE, { method: "POST", headers, body: JSON.stringify(APPROVAL) })).status,
    403,
  );
  assert.equal((await other.goto(daemon.url.replace("127.0.0.1", "elsewhere.test"))).status(), 403);
  assert.deepEqual(await daemon.events("g", "GATE_APPROVED"), []);
});

test("a reader sees no controls, can use none, and is signed out when revoked", async (t) => {
  const daemon = await start(t, GATED);
  const { secret, token } = await daemon.change("AdminService/IssueToken", { role: "reader" });
  const page = await open(t, daemon, { env: { ROTA_TOKEN: secret } });
  for (const [place, text] of [
    ["", "Holds up"],
    ["/goal", "Active"],
    ["/work?todo=go-live", "Why it is not running"],
  ]) {
    await page.goto(`${daemon.url}/#/g${place}`);
    await see(page, text);
    assert.equal(await page.locator(".controls").count(), 0);
  }
  const headers = { authorization: `Bearer ${await tokenOf(page)}` };
  const response = await fetch(daemon.url + ANSWER_GATE, { method: "POST", headers, body: JSON.stringify(APPROVAL) });
  assert.equal((await response.json()).reason, "FORBIDDEN");

  await daemon.rota(["token", "revoke", token.id]);
  await see(page, "Your sign-in has expired or was revoked.");
});

test("markup in anyone's text is shown as text", async (t) => {
  const [daemon, goal, agent] = [await start(t, GATED), "g", "alice"];
  const text = `<img src=x onerror="document.title='run'"><b>bold</b> &amp; </script>`;
  const todos = [
    { id: "constructor", title: text, body: text },
    { id: "next", title: "safe\u202egnp.exe", after: ["constructor"] },
  ];
  await daemon.change("TodoService/AddTodos", { goal, agent, todos });
  const { contract } = await daemon.change("TurnService/BeginTurn", { goal, agent });
  const evidence = [{ kind: "url", ref: "javascript:alert(1)" }];
  const result = { kind: "needs_user", summary: text, evidence, usage: { tokens: 1 } };
  await daemon.change("TurnService/SettleTurn", { goal, turn: contract.turn, result });

  const page = await open(t, daemon);
  const places = [
    ...Object.values(VIEWS).filter((place) => place !== "/goal"),
    "/goal?todo=constructor",
    "/goal?turn=turn-1",
  ];
  for (const place of places) {
    await page.goto(`${daemon.url}/#/g${place}`);
    await page.reload();
    await see(place.includes("goal?") ? page.getByRole("dialog") : page, text);
    assert.equal(await page.locator("main img, dialog img, b, a:not([href^='#/'])").count(), 0, place);
  }
  await see(page, "javascript:alert(1)");
  await page.goto(`${daemon.url}/#/g?todo=next`);
  await see(page, "safe\\u202egnp.exe");
});

test("a bad call is refused with its cause", async (t) => {
  const daemon = await start(t, GATED);
  const post = async (method, body, token = daemon.token) => {
    const response = await fetch(`${daemon.url}/api/rota.v1.${method}`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}` },
      body,
    });
    return `${response.status} ${await response.text()}`;
  };
  assert.match(await post("GoalService/GetStatus", "{}", "wrong"), /^401 .*UNAUTHENTICATED/);
  assert.match(await post("GoalService/GetStatus", "{"), /^400 .*not JSON/);
  assert.match(await post("GoalService/GetStatus", '{"gaol": "g"}'), /^400 .*unknown field `gaol`/);
  assert.match(await post("GoalService/GetStatus", " ".repeat(256 * 1024 + 1)), /^400 .*256 KiB/);
  assert.match(await post("GoalService/WatchLog", "{}"), /^400 .*needs gRPC/);
  assert.match(await post("GoalService/Missing", "{}"), /^404 /);
});
