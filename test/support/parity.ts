import { readdirSync } from "node:fs";
import { expect } from "vitest";
import { architectureOf } from "../../src/architectures/families.js";
import { readConfig } from "../../src/checkpoint/config.js";
import { openSource } from "../../src/checkpoint/source.js";
import { openTemplate } from "../../src/checkpoint/template.js";
import { openTokenizer } from "../../src/checkpoint/tokenizer.js";
import { Weights } from "../../src/checkpoint/weights.js";
import { readFloats } from "../../src/formats/binary.js";
import { openSafetensors } from "../../src/formats/safetensors.js";
import { silent } from "../../src/progress.js";
import { assembleModel, type Model } from "../../src/runner/model.js";
import { worstRowError } from "../../src/runner/proof.js";
import type { Backend } from "../../src/runner/engine.js";
import { layerTaps, openSession } from "../../src/runner/session.js";
import { fixture, readLines } from "./files.js";

export const CPU: Backend = { device: "cpu", attention: "fused" };

export const SMALL_CHECKPOINTS = readdirSync(fixture("checkpoints"));

export async function openModel(name: string) {
  const source = await openSource(name, silent);
  return assembleModel(architectureOf(await readConfig(source), name), await Weights.open(source));
}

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

export async function expectSameIds(name: string, expectedPath: string) {
  const source = await openSource(name, silent);
  const [tokenizer, template] = [await openTokenizer(source), await openTemplate(source, undefined, silent)];
  const records = readLines(fixture("traces.jsonl"));
  for (const { trace, ids } of readExpected(expectedPath)) {
    const { question, response } = records.find(({ id }) => id === trace);
    expect(
      (await tokenizer.encode(template.render(question) + response, template.origin === null)).ids,
    ).toEqual(ids);
  }
}

/** The worst relative error of any one state at any layer. */
export async function errorAgainstTransformers(model: Model, expectedPath: string, backend: Backend) {
  const { blocks, hidden } = model.architecture;
  const session = await openSession(model, layerTaps(model, [...Array(blocks + 1).keys()], true), backend);
  const errors = [];
  for (const { ids, positions, layers } of readExpected(expectedPath)) {
    const actual = await session.run(ids, positions);
    expect(actual.map(({ length }) => length)).toEqual(layers.map(({ length }) => length));
    errors.push(...layers.map((expected, layer) => worstRowError(actual[layer], expected, hidden)));
  }
  await session.release();
  expect(errors.length).toBeGreaterThan(blocks);
  return Math.max(...errors);
}
