import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { exportDataset, extract, openStore, readLayer, run, serveReward, train } from "../../src/index.js";
import { packagePath } from "../../src/package.js";
import { fixture, readLines, scratch, writeLines } from "../support/files.js";
import { WITH_PICTURES } from "../support/parity.js";
import { reply, send, serve } from "../support/server.js";
import { EXACT, peer, python } from "./python.js";

// One file, so that the environment is installed once.

const MODEL = fixture("checkpoints/qwen2");
const problem = (n: number) => ({
  id: `p${n}`,
  question: `Halve ${2 * n}.`,
  response: `Step 1: Draw.\nstep_code:\n\`\`\`python\nplot(${n})\n\`\`\`\nStep 2: ${"So ".repeat(n)}\\boxed{${n}}`,
  answer: `${n}`,
});
/** The families with images that LLaMA-Factory trains. CI has time for one. */
const FAMILIES = process.env.ALL_FAMILIES ? ["qwen3_vl", "qwen3_5", "internvl", "llava_next"] : ["qwen3_vl"];

const isRunning = (folder: string) =>
  execFileSync("ps", ["-e", "-ww", "-o", "args"], { encoding: "utf8" }).includes(`sft.py ${folder}`);

test("a study trains with LLaMA-Factory, outlives a kill, and reads its adapters as PEFT does", async () => {
  const folder = scratch();
  const [study, out] = [join(folder, "study.yaml"), join(folder, "out/training/sft")];
  const data = writeLines([1, 2, 3, 4, 5].map(problem), join(folder, "train.jsonl"));
  writeLines([5, 6, 7].map(problem), join(folder, "test.jsonl"));
  const text = `
data: test.jsonl
out: out
train: { recipe: geomathcode-lora, data: train.jsonl, device: cpu, precision: fp32 }
generate: { prefix: "Step 1: a\\nStep 2:", maxTokens: 4, device: cpu }
extract: { device: cpu, sites: [markers] }
checkpoints:
  - { name: base, model: ${MODEL}, tracesOf: sft }
  - name: sft
    model: ${MODEL}
    train: { batchSize: 4, microBatch: 2, steps: 40, checkpoints: 2, learningRate: 0.0005 }
analyze: { only: [geometry], minProblems: 2, workers: 1 }
`;
  writeFileSync(study, text);

  const child = spawn(process.execPath, [packagePath("dist/cli.js"), "run", study], { stdio: "inherit" });
  await vi.waitUntil(() => child.exitCode !== null || existsSync(join(out, "checkpoint-20")), {
    timeout: 500_000,
    interval: 5,
  });
  child.kill("SIGSTOP");
  expect(isRunning(out)).toBe(true);
  child.kill("SIGKILL");
  await vi.waitUntil(() => !isRunning(out), { timeout: 5000 });
  expect(existsSync(join(out, "checkpoint-40"))).toBe(false);

  const { trainings, generations, extractions, report } = await run({ study });
  const [{ history, ...training }] = trainings;
  expect(training).toMatchObject({ stepsTaken: 20, examples: 4, skipped: [{ trace: "p5" }] });
  expect(history.map(({ step }) => step)).toEqual(Array.from({ length: 40 }, (_, step) => step + 1));
  const stores = await Promise.all(extractions.map(({ path }) => openStore(path)));
  expect(stores.map(({ manifest }) => [manifest.name, manifest.training_step])).toEqual([
    ["base", undefined],
    ["sft-20", 20],
    ["sft", 40],
  ]);
  expect(new Set(stores.map(({ manifest }) => manifest.fingerprint.tokens)).size).toBe(1);
  expect(readLines(generations[0].path)[0].generation.user).toBe("Halve 10.");
  expect(readdirSync(join(report, "../figures")).join()).toMatch(/training/);
  for (const file of ["tokenizer.json", "tokenizer_config.json", "chat_template.jinja"])
    expect(readFileSync(join(out, "final", file), "utf8")).toBe(readFileSync(join(MODEL, file), "utf8"));
  expect((await run({ study })).trainings).toMatchObject([{ stepsTaken: 0 }]);
  writeFileSync(study, text.replace("0.0005", "0.001"));
  await expect(run({ study })).rejects.toThrow(/trained with learning rate 0.0005, not 0.001/);

  const seeing = [];
  for (const family of FAMILIES) {
    const options = { model: fixture(`vision/${family}`), data: WITH_PICTURES, out: join(folder, family) };
    seeing.push(
      await train({
        ...options,
        ...EXACT,
        recipe: "self-dual-lora",
        batchSize: 3,
        microBatch: 3,
        steps: 2,
        checkpoints: 1,
      }),
    );
  }
  const [own, ...others] = await peer("sft_peer.py", out, ...FAMILIES.map((family) => join(folder, family)));

  // A step's batch is all of the data, so its loss is that of the checkpoint before it.
  expect(history[0].loss).toBeCloseTo(own.losses[0], 4);
  expect(history[20].loss).toBeCloseTo(own.losses[20], 4);
  expect(own.losses[40]).toBeLessThan(own.losses[0] - 0.5);
  expect(own).toMatchObject({ rates: [0.0005, 0.008], optimiser_steps: [40] });
  for (const [index, { history, path, examples }] of seeing.entries()) {
    expect(examples).toBe(3);
    expect(history[0].loss, FAMILIES[index]).toBeCloseTo(others[index].losses[0], 4);
    expect(others[index].rates).toEqual([5e-5]);
    await extract({ model: path, data: WITH_PICTURES, out: join(scratch(), "store"), device: "cpu" });
  }

  const store = await openStore(
    (await extract({ model: training.path, data, out: join(folder, "store"), device: "cpu" })).path,
  );
  const rows = [...store.rows.entries()].filter(([, { trace }]) => trace === "p1");
  expect(rows.length).toBeGreaterThan(3);
  for (const [layer, expected] of own.states.entries()) {
    const { data, columns } = readLayer(store, layer);
    for (const [row, { token }] of rows) {
      const theirs: number[] = expected[token!];
      const error = theirs.map((value, column) => value - data[row * columns + column]);
      expect(Math.hypot(...error) / Math.hypot(...theirs)).toBeLessThan(1e-4);
    }
  }
});

const dual = (answer: number) =>
  `Reasoning:\nThe answer is 4.\n\nProgram:\n\`\`\`python\nprint(4)\n\`\`\`\n\nReview:\n\\boxed{${answer}}`;

test("TRL takes steps of standard GRPO against the reward server", async () => {
  const folder = scratch();
  const data = writeLines(
    [4, 5].map((given) => ({ question: "Halve 8.", response: dual(given), answer: "4" })),
  );
  // Random weights never earn a reward, so they first learn to be right half of the time.
  const start = await train({
    ...EXACT,
    ...{ recipe: "geomathcode-full", model: MODEL, data, out: join(folder, "sft") },
    ...{ batchSize: 2, microBatch: 2, steps: 160, checkpoints: 1, learningRate: 0.02 },
    set: { disable_gradient_checkpointing: true },
  });

  const narrow = { do_sample: true, top_k: 1, top_p: 0.1, temperature: 0.1, repetition_penalty: 2 };
  writeFileSync(join(start.path, "generation_config.json"), JSON.stringify(narrow));

  const { options: judge, requests } = await serve((response) =>
    reply(response, '{"completeness": 10, "clarity": 5}'),
  );
  const out = join(folder, "grpo");
  const { history, path } = await train({
    ...EXACT,
    ...{ recipe: "self-dual-grpo", model: start.path, data, out, judge },
    ...{ batchSize: 1, microBatch: 3, steps: 3, checkpoints: 1, maxTokens: 90 },
  });
  expect(requests.at(-1)!.question).toContain("\\boxed{4}");
  const mixed = history.filter((step) => step.frac_reward_zero_std === 0);
  expect(mixed.length).toBeGreaterThan(0);
  for (const { reward, grad_norm } of mixed) {
    // Some of six answers earned 0.6 × 1 + 0.4 × 0.5.
    expect([1, 2, 3, 4, 5]).toContain(Number(((reward! * 6) / 0.8).toFixed(4)));
    expect(grad_norm).toBeGreaterThan(0.01);
  }
  const weights = (checkpoint: string) => readFileSync(join(checkpoint, "model.safetensors"));
  expect(weights(path).length).toBe(weights(start.path).length);
  expect(weights(path).equals(weights(start.path))).toBe(false);
  await extract({ model: path, data: fixture("traces.jsonl"), out: join(folder, "store"), device: "cpu" });

  const { formula, loss, dapo, whole, resumed, shares, ...rest } = await peer("grpo_peer.py", out);
  expect(loss).toBeCloseTo(formula, 5);
  expect(Math.abs(dapo - formula)).toBeGreaterThan(0.01);
  expect(resumed).toEqual(whole.slice(6));
  expect(whole.slice(4, 8)).not.toEqual(whole.slice(0, 4));
  expect(shares[1]).toEqual(shares[0]);
  expect(rest).toEqual({
    types: ["torch.float32"],
    sampling: [1, 0, 1, 1],
    failure: [expect.stringContaining("STEPSCOPE_REWARD_URL is not set"), 0],
  });
});

/** Its judge is down for `outages` calls, and never gives a verdict on a response that mumbles. */
async function rewardServer(outages = 0) {
  const { options, requests } = await serve((response, question) => {
    if (requests.length > 1 && outages-- > 0) return send(response, 500, {});
    return reply(response, question.includes("mumble") ? "Hm." : '{"completeness": 10, "clarity": 5}');
  });
  const { url, close } = await serveReward({ judge: { ...options, retries: 0 } });
  onTestFinished(close);
  return url;
}

test("both shims wait out an outage, though not for ever, and give the same rewards", async () => {
  const script = `
import json, sys, stepscope_reward as shim
right, wrong = sys.argv[1:]
shim._PAUSE_SECONDS, shim._PAUSES = 0, 2
def trl(text, thinking=False):
    chat = [{"role": "assistant", "content": text}]
    return shim.trl_reward(prompts=[], completions=[chat], question=["Halve 8."], answer=["4"], thinking=[thinking])[0]
def verl(text, thinking=False):
    return shim.compute_score(data_source="", solution_str=text, ground_truth="4", extra_info={"question": "Halve 8.", "thinking": thinking})["score"]
try:
    first = trl(right)
except shim.RewardError as error:
    first = str(error)
print(json.dumps([first, *([ask(right), ask(wrong), ask(right, True)] for ask in (verl, trl))]))`;
  expect(
    await python(["-c", script, dual(4), dual(5)], { STEPSCOPE_REWARD_URL: await rewardServer(5) }),
  ).toEqual([expect.stringMatching(/503.*asked 3 times/), [0.8, 0, 0], [0.8, 0, 0]]);
});

test("a failure that waiting cannot mend ends verl's job, which is never handed an exception", async () => {
  const out = scratch();
  const data = writeLines([problem(1)]);
  await train({
    recipe: "self-dual-grpo",
    trainer: "verl",
    model: MODEL,
    data,
    out,
    batchSize: 1,
    maxTokens: 9,
  });
  // In verl's place: a worker with an environment of its own, whose exceptions are swallowed.
  mkdirSync(join(out, "verl/trainer"), { recursive: true });
  writeFileSync(
    join(out, "verl/trainer/main_ppo.py"),
    `import contextlib, os, sys, stepscope_reward
os.environ["STEPSCOPE_REWARD_URL"], response, answer = sys.argv[1:]
with contextlib.suppress(Exception):
    print(stepscope_reward.compute_score(response, answer, {"question": "Halve 8."})["score"])`,
  );
  const url = await rewardServer();
  const job = (...args: string[]) =>
    python([join(out, "stepscope_reward.py"), ...args], { STEPSCOPE_REWARD_URL: url });
  for (const [args, message] of [
    [["", dual(4), "4"], /Stopping verl.*is not set/],
    [[`${url}x`, dual(4), "4"], /Stopping verl.*404.*secret/],
    [[url, dual(4), " "], /Stopping verl.*400.*no reference/],
    [[url, `${dual(4)} mumble`, "4"], /Stopping verl.*422.*no JSON/],
  ] as const)
    await expect(job(...args)).rejects.toMatchObject({
      signal: "SIGTERM",
      stderr: expect.stringMatching(message),
    });
  expect(await job(url, dual(4), "4")).toBe(0.8);
});

test("LLaMA-Factory and TRL load their exports, and teach the response alone", async () => {
  const plain = { question: "Halve 8.", response: "So 4.", answer: "4" };
  const drawn = { ...plain, question: "Halve <image> now.", images: [fixture("pictures/wide.png")] };
  const [text, seeing] = [scratch(), scratch()];
  for (const format of ["llamafactory", "trl"] as const) {
    await exportDataset({ format, data: writeLines([plain]), out: text });
    await exportDataset({ format, data: writeLines([plain, drawn]), out: seeing });
  }
  const found = await python(
    [packagePath("test/trainers/export_peer.py"), MODEL, text, fixture("vision/qwen3_vl"), seeing],
    { HF_DATASETS_CACHE: scratch() },
  );
  const asked = "<|im_start|>user\nHalve 8.<|im_end|>\n<|im_start|>assistant\n";
  const shown = expect.stringMatching(
    /user\nHalve <.vision_start.>(<.image_pad.>)+<.vision_end.> now\.<.im_end.>/,
  );
  const taught = "So 4.<|im_end|>\n";
  const rows = [
    { prompt: asked, taught },
    { prompt: shown, taught, images: 1 },
  ];
  const grpo = [
    ["Halve 8.", "4", asked],
    ["Halve now.", "4", shown],
  ];
  expect(found).toMatchObject(
    [1, 2].map((count) => ({
      llamafactory: rows.slice(0, count),
      trl: rows.slice(0, count),
      grpo: grpo.slice(0, count),
    })),
  );
});
