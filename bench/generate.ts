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
  tokens: number;
}

/** As `.ci/run` installs them. */
const LLAMA = {
  program: packagePath(".cache/llama/bin/llama-server"),
  python: packagePath(".cache/python/bin/python"),
};

/** Rounding changes some answers, so a peer's time is scaled to the number of tokens that Stepscope wrote. */
export async function timeDecoding(
  { model, title, device, peerDevice }: Subject,
  count: number,
  maxTokens: number,
): Promise<void> {
  const [data, prompt] = [at("problems.jsonl"), at("prompt.txt")];
  await writeProblems(data, count);
  writeFileSync(prompt, "{question}");
  async function answer(
    name: string,
    options: Partial<GenerateOptions>,
  ): Promise<{ out: string; loop: number; tokens: number; lengths: number[] }> {
    const out = at(`${title}-${count}-${name}.jsonl`);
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
  const scaled = ({ loop, tokens }: Pick<Way, "loop" | "tokens">): number => (loop * ours.tokens) / tokens;
  const [best] = ways.toSorted((a, b) => scaled(a) - scaled(b));
  const exact = ways.find(({ dtype }) => dtype === "float32") ?? best;
  const range = [...new Set([Math.min(...ours.lengths), Math.max(...ours.lengths)])].join("–");
  const same = (way: Way): string =>
    `${way.dtype}, batch ${way.batch}; ${way.same} of ${count} answers the same`;
  report(
    `generate, ${title}, ${counted(count, "answer")} of ${range} tokens: against the best`,
    ours.loop,
    scaled(best),
    same(best),
  );
  if (exact !== best) report("… against float32", ours.loop, scaled(exact), same(exact));

  if (device !== "cpu" || existsSync(model) || !existsSync(LLAMA.program)) return;
  const slots = Math.min(count, 32);
  const flags = `--parallel ${slots} --ctx-size ${512 * slots} --threads ${availableParallelism()}`;
  const { endpoint, stop } = await serveSmolLm(model, { ...LLAMA, folder, flags });
  report(
    "… against llama.cpp's server",
    ours.loop,
    scaled(await answer("served", { endpoint, concurrency: slots })),
    "float32 weights",
  );
  stop();
}
