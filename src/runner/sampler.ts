import type { Random } from "../numerics/random.js";

export interface Sampling {
  /** 0 is greedy. */
  temperature: number;
  topP: number;
}

/** The next token, or -1 where a logit is not finite. Greedy ties go to the lowest id, as in PyTorch. */
export function chooseToken(logits: Float32Array, { temperature, topP }: Sampling, random: Random): number {
  let best = 0;
  let sum = 0;
  for (let id = 0; id < logits.length; id++) {
    sum += logits[id];
    if (logits[id] > logits[best]) best = id;
  }
  if (!Number.isFinite(sum)) return -1;
  if (temperature === 0) return best;

  const weights = new Float64Array(logits.length);
  let total = 0;
  for (let id = 0; id < logits.length; id++) {
    weights[id] = Math.exp((logits[id] - logits[best]) / temperature);
    total += weights[id];
  }
  if (topP < 1) total = keepNucleus(weights, total, topP);
  let remaining = random() * total;
  for (let id = 0; id < weights.length; id++) {
    remaining -= weights[id];
    if (remaining < 0) return id;
  }
  return best;
}

/** Zeroes all but the fewest likeliest tokens that hold `topP` of the total, and returns what they hold. */
function keepNucleus(weights: Float64Array, total: number, topP: number): number {
  // All tokens under this weight together hold less than 1 − topP, so they need no sorting.
  const floor = ((1 - topP) * total) / weights.length;
  const candidates: number[] = [];
  for (let id = 0; id < weights.length; id++) {
    if (weights[id] >= floor) candidates.push(id);
    else weights[id] = 0;
  }
  let kept = 0;
  for (const id of candidates.sort((a, b) => weights[b] - weights[a])) {
    if (kept < topP * total) kept += weights[id];
    else weights[id] = 0;
  }
  return kept;
}
