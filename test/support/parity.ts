import { readdirSync } from "node:fs";
import { expect } from "vitest";
import { architectureOf } from "../../src/architectures/families.js";
import { type CheckpointOptions, openCheckpoint } from "../../src/checkpoint/checkpoint.js";
import { readTrace } from "../../src/extract/reading.js";
import { readFloats } from "../../src/formats/binary.js";
import { openSafetensors } from "../../src/formats/safetensors.js";
import { silent } from "../../src/progress.js";
import { loadModel } from "../../src/runner/model.js";
import { openPrompter } from "../../src/runner/prompter.js";
import { worstRowError } from "../../src/runner/proof.js";
import type { Backend } from "../../src/graph/network.js";
import { layerTaps, openSession } from "../../src/runner/session.js";
import { readTraces } from "../../src/traces/records.js";
import { fixture } from "./files.js";

export const CPU: Backend = { device: "cpu", attention: "fused" };

export const SMALL_CHECKPOINTS = readdirSync(fixture("checkpoints"));

export const VISION_CHECKPOINTS = readdirSync(fixture("vision"));

/** The records that reference/vision.py reads: with no image, with one, and with two. */
export const WITH_PICTURES = fixture("pictures/records.jsonl");

export async function openModel(model: string, options: Partial<CheckpointOptions> = {}) {
  const checkpoint = await openCheckpoint({ model, ...options }, silent);
  const architecture = architectureOf(checkpoint.config, model);
  return { ...(await loadModel(checkpoint, architecture)), checkpoint, options };
}

type Opened = Awaited<ReturnType<typeof openModel>>;

/** What reference/states.py saved: for each trace, its ids, some positions, and their states at each layer. */
export function readExpected(path: string) {
  const { tensors, metadata } = openSafetensors(path);
  const traces: Record<string, { ids: number[]; positions: number[]; greedy: number[] }> = JSON.parse(
    metadata.traces,
  );
  return Object.entries(traces).map(([trace, { ids, positions, greedy }]) => {
    const { shape, offset } = tensors.get(trace)!;
    const size = shape[1] * shape[2];
    const layers = Array.from({ length: shape[0] }, (_, layer) =>
      readFloats(path, "float32", [offset + layer * size * 4], size),
    );
    return { trace, ids, positions, layers, greedy };
  });
}

/** The reference's traces, as Stepscope reads them from their text and image files. */
export async function readSequences({ checkpoint, architecture, options }: Opened, expectedPath: string) {
  const prompter = await openPrompter(checkpoint, architecture, options.processor);
  const records = await readTraces(architecture.vision ? WITH_PICTURES : fixture("traces.jsonl"), {});
  return Promise.all(
    readExpected(expectedPath).map(async (expected, index) => {
      const { tokens, images } = await readTrace(
        records[index],
        { ...checkpoint, prompter, context: Infinity },
        false,
      );
      return { sequence: { ids: tokens.ids, images }, expected };
    }),
  );
}

/** Expects transformers' token ids, and returns the worst relative error of any one state at any layer. */
export async function errorAgainstTransformers(
  model: Opened,
  expectedPath: string,
  backend: Backend,
  streamed = false,
) {
  const { blocks, hidden } = model.architecture;
  const session = await openSession(
    model,
    layerTaps(model, [...Array(blocks + 1).keys()], true),
    backend,
    streamed,
  );
  const cases = await readSequences(model, expectedPath);
  const results = await session.run(
    cases.map(({ sequence, expected }) => ({
      sequence,
      rows: expected.positions.map((position) => [position]),
    })),
  );
  const errors = [];
  for (const [
    index,
    {
      sequence,
      expected: { ids, layers },
    },
  ] of cases.entries()) {
    expect(sequence.ids).toEqual(ids);
    const actual = results[index];
    expect(actual.map(({ length }) => length)).toEqual(layers.map(({ length }) => length));
    errors.push(...layers.map((expected, layer) => worstRowError(actual[layer], expected, hidden)));
  }
  await session.release();
  expect(errors.length).toBeGreaterThan(blocks);
  return Math.max(...errors);
}
