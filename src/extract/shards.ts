import { digestOf, ListDigest } from "../formats/digest.js";
import { repeatable } from "../formats/lists.js";
import type { Prompter } from "../runner/prompter.js";
import type { Run } from "../runner/session.js";
import type { PlannedTrace } from "./plan.js";

/** A kill loses at most one shard's work. */
const SHARD_TOKENS = 4096;

/** The passes through the model that make up one file of a store. */
export interface Shard {
  index: number;
  runs: (Run & { trace: string })[];
  rows: number;
  tokens: number;
}

/** In order. Each pass makes them afresh, and holds one at a time. */
export function shardsOf(traces: Iterable<PlannedTrace>, prompter: Prompter): Iterable<Shard> {
  function* runsByTrace(): Iterable<Shard["runs"]> {
    for (const trace of traces) yield runsOf(trace, prompter);
  }
  return repeatable(function* () {
    let index = 0;
    for (const part of divide(runsByTrace(), (runs) => tokenCount(runs) / SHARD_TOKENS)) {
      const runs = part.flat();
      yield { index: index++, runs, rows: runs.flatMap(({ rows }) => rows).length, tokens: tokenCount(runs) };
    }
  });
}

/** In the order of the trace's rows. Attention is causal, so the tokens after the last wanted one are left out. */
function runsOf(
  { trace: { trace }, ids, images, sites, pooled }: PlannedTrace,
  prompter: Prompter,
): Shard["runs"] {
  return [
    { sequence: { ids, images }, rows: sites.map(({ token }) => [token]) },
    ...pooled.map(({ sequence, tokens }) => ({ sequence, rows: [tokens] })),
  ]
    .filter(({ rows }) => rows.length > 0)
    .map(({ sequence, rows }) => ({
      trace,
      sequence: {
        // A view could keep the whole of the record that it was read with.
        ids: sequence.ids.slice(0, (rows.at(-1)?.at(-1) ?? 0) + 1),
        images: sequence.images.map((file) => prompter.show(file)),
      },
      rows,
    }));
}

function tokenCount(runs: readonly Run[]): number {
  return runs.reduce((sum, { sequence }) => sum + sequence.ids.length, 0);
}

/** Cuts items, in order, into parts that weigh at most 1, or else hold one item. */
export function* divide<Item>(items: Iterable<Item>, weigh: (item: Item) => number): Iterable<Item[]> {
  let part: Item[] = [];
  let load = 0;
  for (const item of items) {
    const weight = weigh(item);
    if (part.length > 0 && load + weight > 1) {
      yield part;
      [part, load] = [[], 0];
    }
    part.push(item);
    load += weight;
  }
  if (part.length > 0) yield part;
}

/** The shards' sizes, and the parts of a store's fingerprint that they decide. */
export interface Survey {
  rows: number[];
  tokens: number[];
  hasImages: boolean;
  digests: { tokens: string; images: string; sites: string };
}

export function survey(traces: Iterable<PlannedTrace>, shards: Iterable<Shard>): Survey {
  const [ids, images, sites] = [new ListDigest(), new ListDigest(), new ListDigest()];
  for (const trace of traces)
    ids.add(digestOf([Array.from(trace.ids), trace.pooled.map(({ sequence }) => Array.from(sequence.ids))]));
  const [rows, tokens]: number[][] = [[], []];
  for (const shard of shards) {
    rows.push(shard.rows);
    tokens.push(shard.tokens);
    sites.add(shard.runs.map((run) => run.rows));
    for (const { digest } of shard.runs.flatMap(({ sequence }) => sequence.images)) images.add(digest);
  }
  return {
    rows,
    tokens,
    hasImages: images.length > 0,
    digests: { tokens: ids.digest(), images: images.digest(), sites: sites.digest() },
  };
}
