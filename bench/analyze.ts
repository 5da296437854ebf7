import { statSync } from "node:fs";
import { extract } from "../src/index.js";
import { counted } from "../src/progress.js";
import { writeTraces, writeWideStates } from "./inputs.js";
import { at, folder, peer, report, stepscope, type Subject } from "./timing.js";

function timeAnalysis(store: string, title: string): void {
  stepscope("export", at(store), "--out", at(`${store}-export`));
  const analyze = (out: string, ...more: string[]): number =>
    stepscope("analyze", at(store), "--out", out, "--label", "topic", ...more);
  let [ourTotal, theirTotal] = [0, 0];
  for (const part of ["geometry", "projections", "probes"]) {
    const out = at(`${store}-${part}`);
    const ours = analyze(out, "--only", part, "--no-controls", "--predictions");
    // The tables are written first, and are all that the peer computes.
    const drawing = (Date.now() - statSync(`${out}/${part}.csv`).mtimeMs) / 1000;
    const theirs = peer<{ agreement: string }>("peer_analyze.py", part, at(`${store}-export`), out);
    report(
      ourTotal === 0 ? `analyze, ${title}: ${part}` : `… ${part}`,
      ours,
      theirs.seconds,
      [`${drawing.toFixed(1)} s of it is drawing`, theirs.agreement].filter(Boolean).join("; "),
    );
    ourTotal += ours;
    theirTotal += theirs.seconds;
  }
  report("… all three", ourTotal, theirTotal);
  report(
    "… with controls, intervals and claims",
    analyze(at(`${store}-controlled`)),
    theirTotal,
    "the peer has none",
  );
}

export async function timeSmallAnalysis({ model, title }: Subject, layers: number[]): Promise<void> {
  await writeTraces(at("small.jsonl"), model, 32, 420);
  await extract({ model, data: at("small.jsonl"), out: at("small"), layers });
  timeAnalysis("small", `32 traces in ${title}, ${counted(layers.length, "layer")}`);
}

export async function timeWideAnalysis(layers: number): Promise<void> {
  await writeWideStates(folder, 1000, layers, 4096);
  stepscope("import", "--states", at("wide.npy"), "--rows", at("wide.jsonl"), "--out", at("wide"));
  timeAnalysis("wide", `synthetic 1,000 × 4,096, ${counted(layers, "layer")}`);
}
