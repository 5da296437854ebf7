import { extract, openStore, readLayer } from "../src/index.js";
import { counted } from "../src/progress.js";
import { worstRowError } from "../src/runner/proof.js";
import { writeTraces } from "./inputs.js";
import { at, loopOf, peer, report, stepscope, type Subject } from "./timing.js";

interface Peer {
  tokens: number;
  sameIds: boolean;
  /** Seconds with the model loaded, and the mean and worst relative distance of Stepscope's states from its own. */
  scripts: Record<"usual" | "tuned" | "bf16", { loop: number; mean: number; worst: number }>;
}

export async function timeExtraction(
  { model, title, device, peerDevice }: Subject,
  count: number,
  tokens: number,
): Promise<void> {
  const name = at(`${title}-${count}-${tokens}`);
  const data = `${name}.jsonl`;
  await writeTraces(data, model, count, tokens);
  const loopAt = (precision: "exact" | "fast"): Promise<number> =>
    loopOf((progress) => extract({ model, data, out: `${name}-${precision}`, device, precision }, progress));
  // First, so that it pays for the download and warms the file cache for both sides.
  const exact = await loopAt("exact");
  // On the CPU the two are the same computation.
  const fast = device === "cpu" ? exact : await loopAt("fast");
  const command = stepscope("extract", "--model", model, "--data", data, "--out", name, "--device", device);
  stepscope("export", name, "--out", `${name}-export`);

  const theirs = peer<Peer>("peer_extract.py", model, data, `${name}-export`, peerDevice);
  const { usual, tuned, bf16 } = theirs.scripts;
  if (!theirs.sameIds || !(usual.worst < 1e-4))
    throw new Error(`The two sides disagree: ${JSON.stringify(theirs)}`);
  const work = `extract, ${title}, ${counted(count, "trace")} of ${Math.round(theirs.tokens / count)} tokens`;
  report(
    `${work}: command`,
    command,
    theirs.seconds,
    `same ids; worst state off by ${usual.worst.toExponential(0)}`,
  );
  report("… loaded, against the usual script", exact, usual.loop);
  report("… against a tuned script", exact, tuned.loop);
  report(
    "… `fast`, against that in bf16",
    fast,
    bf16.loop,
    `mean error: ${device === "cpu" ? "" : `${await errorOfFast(name)}, `}bf16 ${bf16.mean.toExponential(0)}`,
  );
}

/** Against `exact`, with what the device used, which is float32 if its proof turned float16 down. */
async function errorOfFast(name: string): Promise<string> {
  const [exact, fast] = [await openStore(`${name}-exact`), await openStore(`${name}-fast`)];
  const { layers, hidden } = exact.manifest;
  const errors = layers.flatMap((layer) => {
    const [expected, actual] = [readLayer(exact, layer).data, readLayer(fast, layer).data];
    return exact.rows.map((_, row) => {
      const own = (data: Float32Array): Float32Array => data.subarray(row * hidden, (row + 1) * hidden);
      return worstRowError(own(actual), own(expected), hidden);
    });
  });
  return `${fast.devices.join()} ${(errors.reduce((a, b) => a + b) / errors.length).toExponential(0)}`;
}
