import { afterEach, expect, it, onTestFinished, vi } from "vitest";
import { serveReward } from "../../src/dataset/reward-server.js";
import { python } from "../support/scripted.js";
import { reply, send, serve } from "../support/server.js";
import { dual, marks } from "./responses.js";

afterEach(() => vi.unstubAllEnvs());

const item = (response: string, more = {}) => ({ question: "6 times 7?", response, answer: "42", ...more });

/** `judge` answers all but the trial question. */
async function started(judge: Parameters<typeof serve>[0] = (response) => reply(response, marks(9, 5))) {
  const { requests, options } = await serve((response, question, before) =>
    question.includes("1 + 1") ? reply(response, marks(0, 0)) : judge(response, question, before),
  );
  const server = await serveReward({ judge: { ...options, retries: 0, concurrency: 2 } });
  onTestFinished(server.close);
  requests.length = 0;
  async function post(items: unknown[], url = server.url, headers = {}) {
    const response = await fetch(url, { method: "POST", body: JSON.stringify({ items }), headers });
    return { status: response.status, ...((await response.json()) as { rewards: never[]; error: string }) };
  }
  return { ...server, requests, post, options };
}

it("is the format reward where both paths are there and the final answer is right, and else 0", async () => {
  const { post, requests, totals } = await started();
  const cases = [
    [item(dual("42", "42", "42")), 1],
    [item(dual("41", "40", "42")), 1],
    [item(dual("42", "42", "B"), { answer: "B", options: ["41", "42"] }), 1],
    [item(dual("42", "6 * 7", "42"), { answer: "6 * 7 = 42\n#### 42" }), 1],
    [item(dual("42", "42", "41")), 0],
    [item("The answer is \\boxed{42}."), 0],
    [item(`${python("print(42)")}\n\\boxed{42}`), 0],
    [item(`Reasoning:\n\\boxed{42}\n\nProgram:\n${python("print(42)")}`), 0],
    [item(`<think>${dual("42", "42", "42")}</think>\\boxed{42}`), 0],
    [item(`<think>${dual("42", "42", "42")}`), 0],
    [item(""), 0],
  ] as const;
  const { rewards } = await post(cases.map(([each]) => each));
  expect(rewards).toMatchObject(
    cases.map(([, delta]) =>
      delta ? { delta, reward: 0.74, format: 0.74 } : { delta, reward: 0, format: null },
    ),
  );
  expect(requests).toHaveLength(4);
  expect(requests.map(({ question }) => question).join()).not.toContain("####");
  expect(totals).toMatchObject({ responses: 11, passed: 4 });
});

it("needs a final answer that is stated, outside any thinking, after a program that is more than a comment", async () => {
  const { post } = await started();
  const whole = dual("42", "42", "42");
  const reviewed = (review: string) => whole.replace(/So .*$/, review);
  const { rewards } = await post([
    item(reviewed("The words give 41 and the program gives 42. I cannot tell.")),
    item(reviewed("The words give 42")),
    item(whole.replace("print(42)", "# print(42)")),
    item(whole, { thinking: true }),
    item(`Hm.</think>${whole}`, { thinking: true }),
    item(reviewed("The answer is 42.")),
  ]);
  expect(rewards).toMatchObject([
    { delta: 0, prediction: null },
    { delta: 0, prediction: null },
    { delta: 0, two_paths: false },
    { delta: 0, prediction: null },
    { delta: 1 },
    { delta: 1 },
  ]);
});

it.each([
  [7.5, 8.75, 0.8],
  [8.4, 7.4, 0.8],
  [7, 7.1, 0.704],
  [7.5, 2.5, 0.55],
])("marks of %d and %d come to exactly %d", async (completeness, clarity, reward) => {
  const { post } = await started((response) => reply(response, marks(completeness, clarity)));
  expect((await post([item(dual("42", "42", "42"))])).rewards).toMatchObject([{ reward }]);
});

it("answers an outage with 503 however long it lasts, and asks again only for what failed", async () => {
  const { post, requests } = await started((response, question, before) =>
    question.includes("print(1)") && before < 10 ? send(response, 500, {}) : reply(response, marks(10, 10)),
  );
  const items = [item(dual("42", "0", "42")), item(dual("42", "1", "42"))];
  for (let count = 0; count < 10; count++)
    expect(await post(items)).toMatchObject({ status: 503, error: expect.stringContaining("items.1") });
  expect((await post(items)).rewards).toMatchObject([{ reward: 1 }, { reward: 1 }]);
  expect(requests).toHaveLength(12);
});

it("samples a judge that fails when greedy, with new seeds each time, and tells no verdict from a refused key", async () => {
  const { post, requests } = await started((response, question) => {
    if (question.includes("print(3)")) return send(response, 401, {});
    if (question.includes("print(2)")) return reply(response, "Fine work.");
    const isGreedy = requests.at(-1)!.body.temperature === 0;
    return isGreedy ? reply(response, "So so so", "length") : reply(response, marks(10, 10));
  });
  const ask = (program: string) => post([item(dual("42", program, "42"))]);
  expect((await ask("1")).rewards).toMatchObject([{ reward: 1 }]);
  expect(requests.splice(0).map(({ body }) => body.temperature)).toEqual([0, 0, 0.7]);
  for (let count = 0; count < 2; count++)
    expect(await ask("2")).toMatchObject({ status: 422, error: expect.stringContaining("no JSON") });
  expect(new Set(requests.flatMap(({ body }) => body.seed ?? [])).size).toBe(4);
  expect(await ask("3")).toMatchObject({ status: 502, error: expect.stringContaining("refused the key") });
});

it("holds the judge to its concurrency across requests", async () => {
  let [now, most] = [0, 0];
  const { post } = await started((response) => {
    most = Math.max(most, ++now);
    setTimeout(() => {
      now -= 1;
      reply(response, marks(10, 10));
    }, 40);
  });
  await Promise.all(["0", "1", "2", "3", "4", "5"].map((value) => post([item(dual("42", value, "42"))])));
  expect(most).toBe(2);
});

it("spends nothing for a caller without the secret, a web page, or a bad request", async () => {
  const { post, url, requests } = await started();
  const good = item(dual("42", "42", "42"));
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}$/);
  for (const other of [new URL(url).origin, url.slice(0, -1)])
    expect((await post([good], other)).status).toBe(404);
  expect((await post([good], url, { origin: "null" })).status).toBe(404);
  expect((await fetch(url)).status).toBe(405);
  expect((await fetch(url, { method: "POST", body: "{" })).status).toBe(400);
  for (const [change, error] of [
    [{ answer: " " }, "items.1 cannot be scored: no reference answer"],
    [{ answer: "1", options: ["41", "42"] }, "reference is no option"],
    [{ response: undefined }, "items.1.response is missing"],
  ] as const)
    expect(await post([good, { ...good, ...change }])).toEqual({
      status: 400,
      error: expect.stringContaining(error),
    });
  expect(requests).toEqual([]);
});

it("takes a secret for several nodes, and refuses a short one, a taken port and a judge that does not work", async () => {
  vi.stubEnv("STEPSCOPE_REWARD_SECRET", "a".repeat(32));
  const { url, options } = await started();
  expect(new URL(url).pathname).toBe(`/${"a".repeat(32)}`);
  await expect(serveReward({ judge: options, port: Number(new URL(url).port) })).rejects.toThrow(/is taken/);
  const refusing = await serve((response) => send(response, 401, {}));
  await expect(serveReward({ judge: refusing.options })).rejects.toThrow(/refused the key/);
  vi.stubEnv("STEPSCOPE_REWARD_SECRET", "short");
  await expect(serveReward({ judge: options })).rejects.toThrow(/32 or more/);
});
