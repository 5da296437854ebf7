import { join } from "node:path";
import type { Checkpoint } from "../../analysis/results.js";
import { groupBy } from "../../numerics/sampling.js";
import type { Row, StoredTrace } from "../../store/tables.js";
import { chunks } from "../charts/figure.js";
import type { Context } from "../figures/context.js";
import type { Blocks } from "./blocks.js";
import type { BlockId, TraceText } from "./format.js";
import type { Gallery } from "./pictures.js";

/** Enough to compress well, and few enough to unpack between two frames. */
const TRACES_A_BLOCK = 16;

/** The text of every trace that has a point in some projection. */
export class TraceBlocks {
  readonly #homes = new Map<string, Map<string, BlockId>>();

  static async pack({ analysis }: Context, gallery: Gallery, blocks: Blocks): Promise<TraceBlocks> {
    const packed = new TraceBlocks();
    for (const checkpoint of analysis.checkpoints) {
      const projected = analysis.projections.filter(
        (projection) => projection.checkpoint === checkpoint.name,
      );
      const sets = [...groupBy(projected, ({ set }) => set).values()];
      const drawn = new Set(sets.flatMap(([{ rows }]) => rows.map((row) => checkpoint.rows[row].trace)));
      const rows = groupBy(checkpoint.rows, ({ trace }) => trace);
      const homes = new Map<string, BlockId>();
      for (const batch of chunks(
        checkpoint.traces.filter(({ trace }) => drawn.has(trace)),
        TRACES_A_BLOCK,
      )) {
        const texts = batch.map((trace) => textOf(trace, rows.get(trace.trace) ?? [], checkpoint, gallery));
        const block = blocks.json(await Promise.all(texts));
        for (const { trace } of batch) homes.set(trace, block);
      }
      packed.#homes.set(checkpoint.name, homes);
    }
    return packed;
  }

  of(checkpoint: string, traces: ReadonlySet<string>): [string, BlockId][] {
    return [...(this.#homes.get(checkpoint) ?? [])].filter(([trace]) => traces.has(trace));
  }
}

async function textOf(
  stored: StoredTrace,
  rows: Row[],
  { path }: Checkpoint,
  gallery: Gallery,
): Promise<TraceText> {
  const { trace, question = null, prompt = null, response = null, labels = {}, images = [] } = stored;
  const pictures = images.map(async ({ step, file }, index) => ({
    step,
    file,
    before:
      rows.find((row) => row.site === "step" && (row.step ?? 0) > (step ?? Infinity))?.token_start ?? null,
    block: await gallery.add(path, join(path, file), step === null || index === images.length - 1),
  }));
  return {
    trace,
    question,
    prompt,
    response,
    labels: Object.entries(labels)
      .filter(([, value]) => value !== null && value !== undefined)
      .map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]),
    pictures: await Promise.all(pictures),
  };
}
