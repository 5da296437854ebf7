import { existsSync, readFileSync, writeFileSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { apiKeyFor } from "../../src/solve/api-key.js";
import { scratch, writeLines } from "../support/files.js";
import { generated } from "../support/generating.js";
import { reply, send, serve } from "../support/server.js";

afterEach(() => vi.unstubAllEnvs());

const problems = (...questions: string[]) =>
  writeLines(questions.map((question) => ({ id: question, question })));

test("requests are bounded, and answers come out in the problems' order", async () => {
  let [open, most] = [0, 0];
  const { options, requests } = await serve((response, question) => {
    most = Math.max(most, ++open);
    const finish = () => {
      open--;
      reply(response, `${question}!`);
    };
    setTimeout(finish, question === "a" ? 400 : 100);
  });
  const { records } = await generated({
    ...options,
    data: problems(..."abcdefg"),
    concurrency: 3,
    stop: ["X"],
    extraBody: { temperature: null, top_k: 5 },
  });
  expect(records.map(({ response }) => response).join("")).toBe("a!b!c!d!e!f!g!");
  expect(most).toBe(3);
  expect(requests.find(({ question }) => question === "a")!.body).toEqual({
    model: "m",
    messages: [{ role: "user", content: "a" }],
    max_tokens: 48,
    stop: ["X"],
    top_k: 5,
  });
});

test("a 429, a 500, a hang, an empty reply and a cut-off one are each asked again", async () => {
  const faults: Record<string, (response: ServerResponse) => unknown> = {
    busy: (response) => send(response, 429, { error: { message: "slow down" } }),
    broken: (response) => send(response, 500, {}),
    silent: () => {},
    stalled: (response) =>
      response.writeHead(200, { "content-type": "application/json" }).write('{"choices":'),
    empty: (response) => reply(response, ""),
    choiceless: (response) => send(response, 200, { choices: [] }),
    cut: (response) =>
      response
        .writeHead(200, { "content-type": "application/json" })
        .write('{"choi', () => response.destroy()),
  };
  const { options, requests } = await serve((response, question, before) =>
    before === 0 ? faults[question](response) : reply(response, "fine"),
  );
  const { records } = await generated({ ...options, data: problems(...Object.keys(faults)), timeout: 2 });
  expect(records.map(({ response }) => response)).toEqual(Array(7).fill("fine"));
  expect(requests).toHaveLength(14);
});

test("a reply at the token limit is marked and kept; a refused or ever-empty one is skipped, and tried in the next run", async () => {
  let mended = false;
  const { options, requests } = await serve((response, question) => {
    if (mended) return reply(response, "now");
    if (question === "huge") return send(response, 400, { error: { message: "too many tokens" } });
    return question === "mute" ? reply(response, null) : reply(response, "Step 1: a", "length");
  });
  const settings = { ...options, data: problems("long", "huge", "mute"), retries: 1 };
  const first = await generated(settings);
  expect(first.records).toMatchObject([
    { response: "Step 1: a", truncated: true },
    { skipped: "the endpoint answered 400 too many tokens" },
    { skipped: "the endpoint's reply was empty" },
  ]);
  expect(requests).toHaveLength(4);
  mended = true;
  expect(await generated({ ...settings, out: first.path })).toMatchObject({
    reused: 1,
    generated: 2,
    skipped: [],
  });
  expect(requests).toHaveLength(6);
});

test("a server that stays down stops the run, and what it had answered is not asked for again", async () => {
  const down = await serve((response, question) =>
    question === "b" ? send(response, 503, {}) : setTimeout(() => reply(response, "old"), 200),
  );
  const settings = {
    data: problems(..."abcd"),
    out: join(scratch(), "out.jsonl"),
    retries: 1,
    concurrency: 2,
  };
  await expect(generated({ ...settings, ...down.options })).rejects.toThrow(
    /failed 2 times.*run the command again/,
  );
  expect(existsSync(settings.out)).toBe(false);

  const up = await serve((response) => reply(response, "new"));
  await expect(generated({ ...settings, ...up.options })).rejects.toThrow(/--endpoint-moved/);
  const { records } = await generated({ ...settings, ...up.options, endpointMoved: true });
  expect(records.map(({ response }) => response)).toEqual(["old", "new", "new", "new"]);
  expect(up.requests).toHaveLength(3);
});

test("the key is sent, and is in no file or message even when the server quotes it", async () => {
  vi.stubEnv("MY_KEY", "sk-secret");
  const { options, requests } = await serve((response, question) =>
    question === "a"
      ? reply(response, "fine")
      : send(response, Number(question), { error: { message: "bad sk-secret" } }),
  );
  const { path } = await generated({ ...options, data: problems("a", "400"), apiKeyEnv: "MY_KEY" });
  expect(requests[0].headers.authorization).toBe("Bearer sk-secret");
  expect(readFileSync(path, "utf8")).toContain("bad [key]");
  expect(readFileSync(path, "utf8")).not.toContain("sk-secret");
  await expect(generated({ ...options, data: problems("401"), apiKeyEnv: "MY_KEY" })).rejects.toThrow(
    /refused the key \(401 bad \[key\]\)/,
  );
  await expect(generated({ ...options, endpoint: `${options.endpoint}?key=x` })).rejects.toThrow(
    /no password or query/,
  );
});

test("headers meant for OpenAI go only where its key does", async () => {
  vi.stubEnv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Key: secret\nAuthorization: Bearer secret");
  vi.stubEnv("STEPSCOPE_API_KEY", "own");
  const { options, requests } = await serve((response) => reply(response, "fine"));
  await generated({ ...options, data: problems("a") });
  expect(requests[0].headers.authorization).toBe("Bearer own");
  expect(JSON.stringify(requests[0].headers)).not.toContain("secret");
});

test("the recorded settings are those that were sent, and no other extra field is written", async () => {
  const { options } = await serve((response) => reply(response, "fine"));
  const extraBody = { temperature: null, max_tokens: 9, api_key: "secret" };
  const { records } = await generated({ ...options, data: problems("a"), extraBody });
  expect(records[0].generation).toMatchObject({ temperature: null, max_tokens: 9 });
  expect(JSON.stringify(records)).not.toContain("secret");
});

test("a label never replaces the field that was named instead of it", async () => {
  const { options } = await serve((response) => reply(response, "fine"));
  const labels = { id: 1, question: "?", answer: "wrong", gt: "wrong", choices: "x", method: "algebra" };
  const { records } = await generated({
    ...options,
    data: writeLines([{ ...labels, key: "k", revised: "How many?", final: "4" }]),
    fields: { id: "key", question: "revised", answer: "final", options: "" },
  });
  expect(records[0]).toEqual({
    id: "k",
    question: "How many?",
    answer: "4",
    ...Object.fromEntries(Object.entries(labels).map(([name, value]) => [`original_${name}`, value])),
    model: "m",
    method: "custom",
    response: "fine",
    truncated: false,
    generation: expect.anything(),
  });
});

test("a provider's key is not chosen for another host", () => {
  vi.stubEnv("OPENAI_API_KEY", "openai");
  vi.stubEnv("GEMINI_API_KEY", "gemini");
  vi.stubEnv("STEPSCOPE_API_KEY", undefined);
  vi.stubEnv("OPENAI_BASE_URL", undefined);
  const hosts = [
    "api.openai.com",
    "generativelanguage.googleapis.com",
    "localhost",
    "api.openai.com.example",
  ];
  expect(hosts.map((host) => apiKeyFor(new URL(`https://${host}`), undefined).key)).toEqual([
    "openai",
    "gemini",
    "openai",
    undefined,
  ]);
});

test("images go where their placeholders are; a missing one, or a file that is no image, skips its record", async () => {
  const folder = scratch();
  const gif = Buffer.from("GIF89a\x01\x00\x01\x00\x00\x00\x00;", "latin1");
  writeFileSync(join(folder, "a.png"), gif);
  writeFileSync(join(folder, "notes.png"), "private text");
  const records = ["a.png", "absent.png", "notes.png"].map((image) => ({
    question: "See <image1> here.",
    image,
  }));
  const { options, requests } = await serve((response) => reply(response, "fine"));
  const result = await generated({
    ...options,
    data: writeLines(records, join(folder, "in.jsonl")),
    out: join(folder, "out/t.jsonl"),
  });
  expect(requests.map(({ question }) => question)).toEqual([
    [
      { type: "text", text: "See " },
      { type: "image_url", image_url: { url: `data:image/gif;base64,${gif.toString("base64")}` } },
      { type: "text", text: " here." },
    ],
  ]);
  expect(result.records[0].images).toEqual(["../a.png"]);
  expect(result.skipped.map(({ reason }) => reason)).toEqual([
    expect.stringMatching(/absent.png is missing/),
    "notes.png is not an image",
  ]);
});
