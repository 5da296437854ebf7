import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { generate, type GenerateOptions } from "../src/index.js";
import { packagePath } from "../src/package.js";
import { counted } from "../src/progress.js";
import { serveSmolLm } from "../test/support/llama-server.js";
import { writeProblems } from "./inputs.js";
import { at, folder, loopOf, peer, report, type Subject } from "./timing.js";

interface Way {
  dtype: string;
  batch: number;
  loop: number;
  same: number;
}

/** As `.ci/run` installs them. */
const LLAMA = {
  program: packagePath(".cache/llama/bin/llama-server"),
  python: packagePath(".cache/python/bin/python"),
};

/** `context` is about how many tokens of other text each prompt opens with. */
export async function timeDecoding(
  { model, title, device, peerDevice }: Subject,
  count: number,
  maxTokens: number,
  context = 0,
): Promise<void> {
  const [data, prompt] = [at("problems.jsonl"), at("prompt.txt")];
  await writeProblems(data, model, count, context);
  writeFileSync(prompt, "{question}");
  async function answer(
    name: string,
    options: Partial<GenerateOptions>,
  ): Promise<{ out: string; loop: number; tokens: number; lengths: number[] }> {
    const out = at(`${title}-${count}-${context}-${name}.jsonl`);
    const loop = await loopOf((progress) =>
      generate({ model, data, out, prompt, maxTokens, ...options }, progress),
    );
    const lengths = readFileSync(out, "utf8")
      .trim()
      .split("\n")
      .map((line) => {
        const { truncated, generation } = JSON.parse(line);
        // Without the token that ended it.
        return generation.completion_tokens - (truncated ? 0 : 1);
      });
    return { out, loop, lengths, tokens: lengths.reduce((a, b) => a + b) };
  }

  const ours = await answer("local", { device });
  const { ways } = peer<{ ways: Way[] }>("peer_generate.py", model, ours.out, peerDevice);
  const [best] = ways.toSorted((a, b) => a.loop - b.loop);
  const exact = ways.find(({ dtype }) => dtype === "float32") ?? best;
  const range = [...new Set([Math.min(...ours.lengths), Math.max(...ours.lengths)])].join("–");
  const same = (way: Way): string =>
    `${way.dtype}, batch ${way.batch}; ${way.same} of ${count} answers the same`;
  report(
    `generate, ${title}, ${counted(count, "answer")} of ${range} tokens${context > 0 ? ` after ${context}` : ""}: against the best`,
    ours.loop,
    best.loop,
    same(best),
  );
  if (exact !== best) report("… against float32", ours.loop, exact.loop, same(exact));

  if (device !== "cpu" || existsSync(model) || !existsSync(LLAMA.program)) return;
  const slots = Math.min(count, 32);
  const flags = `--parallel ${slots} --ctx-size ${(512 + context) * slots} --threads ${availableParallelism()}`;
  const { endpoint, stop } = await serveSmolLm(model, { ...LLAMA, folder, flags });
  const served = await answer("served", { endpoint, concurrency: slots });
  stop();
  // Rounding changes some answers. The server refills its batch as Stepscope does, so its time goes with its tokens.
  const remark = `float32; scaled from ${served.tokens} tokens to ${ours.tokens}`;
  report("… against llama.cpp's server", ours.loop, (served.loop * ours.tokens) / served.tokens, remark);
}
