import { basename } from "node:path";
import { architectureOf } from "../architectures/families.js";
import { openCheckpoint, readTrainingStep } from "../checkpoint/checkpoint.js";
import { InputError } from "../errors.js";
import { digestOf } from "../formats/digest.js";
import { validate } from "../formats/schema.js";
import { version } from "../package.js";
import { byteSize, counted, type Progress, silent } from "../progress.js";
import { chooseBackend } from "../runner/devices.js";
import { loadModel } from "../runner/model.js";
import { openPrompter } from "../runner/prompter.js";
import { extractionProof } from "../runner/proof.js";
import { layerTaps, openSession } from "../runner/session.js";
import { chooseLayers } from "../store/layers.js";
import { missingShards, type Store } from "../store/layout.js";
import { FORMAT, rowCount } from "../store/manifest.js";
import { bytesToWrite, checkResumable } from "../store/write.js";
import { readTraces } from "../traces/records.js";
import { describeSkipped } from "../traces/skipped.js";
import { divideIntoShards, fillStore, runsOf } from "./fill.js";
import { withLabelsFrom } from "./labels.js";
import { type ExtractOptions, extractOptionsSchema } from "./options.js";
import { type Plan, planExtraction } from "./plan.js";
import { describeStore } from "./tables.js";

export interface Extraction extends Store {
  /** Tokens computed by this call; 0 where the store was already finished. */
  computedTokens: number;
}

/** Takes a checkpoint's hidden states at the sites of some traces into a store, or finishes that store. */
export async function extract(options: ExtractOptions, progress: Progress = silent): Promise<Extraction> {
  const settings = validate(extractOptionsSchema, options, "extract");
  const { data, anchor, finalNorm, precision, seed } = settings;
  let records = await readTraces(data, settings);
  for (const file of settings.labels) records = await withLabelsFrom(file, records);

  // All that can be refused is refused before the weights are downloaded.
  const checkpoint = await openCheckpoint(settings, progress);
  const { source, adapter, config, tokenizer, template } = checkpoint;
  const architecture = architectureOf(config, source.name);
  const { hidden, blocks, context, vision } = architecture;
  const allLayers = [...Array(blocks + 1).keys()];
  const layers = chooseLayers(settings.layers ?? allLayers, allLayers, source.name);
  const prompter = await openPrompter(checkpoint, architecture, settings.processor);
  const reader = { tokenizer, template, prompter, context, imageToken: vision?.imageToken };
  const plan = await planExtraction(records, reader, settings);
  reportPlan(plan, data, progress);

  const model = await loadModel(checkpoint, architecture);
  const shards = divideIntoShards(plan.traces);
  const runs = shards.map((traces) => traces.flatMap(runsOf));
  const sequences = runs.flat().map(({ sequence }) => sequence);
  const store: Store = {
    path: settings.out,
    manifest: {
      format: FORMAT,
      stepscope: version,
      name: settings.name,
      training_step: await readTrainingStep(checkpoint),
      hidden,
      layers,
      shards: runs.map((own) => own.flatMap(({ rows }) => rows).length),
      fingerprint: {
        weights: await model.weights.digest(),
        config: digestOf([config.model_type, architecture.config]),
        tokens: digestOf(
          plan.traces.map(({ tokens, pooled }) =>
            digestOf([tokens.ids, pooled.map(({ sequence }) => sequence.ids)]),
          ),
        ),
        images: digestOf(sequences.flatMap(({ images }) => images.map(({ digest }) => digest))),
        sites: digestOf(runs.map((own) => own.map(({ rows }) => rows))),
        "final norm": String(finalNorm),
        precision,
      },
      extraction: {
        model: source.name,
        revision: source.revision,
        adapter: adapter?.source.name,
        model_type: config.model_type,
        blocks,
        template: template.origin,
        data: basename(data),
        anchor,
        code_steps: settings.codeSteps,
        final_norm: finalNorm,
        precision,
        seed,
      },
      skipped: plan.skipped,
      notes: plan.notes,
    },
  };
  await checkResumable(store);

  const missing = missingShards(store);
  const size = `${counted(rowCount(store.manifest.shards), "row")} × ${counted(layers.length, "layer")} from ${counted(plan.traces.length, "trace")}`;
  if (missing.length === 0) {
    await describeStore(store, plan.traces, tokenizer);
    progress.note(`Reusing the finished store ${store.path}: ${size}.`);
    return { ...store, computedTokens: 0 };
  }

  const resumed =
    missing.length < shards.length ? `, resuming with ${missing.length} of ${shards.length} shards left` : "";
  progress.note(
    `${source.name}: ${size}${resumed}; ${byteSize(bytesToWrite(store))} to write to ${store.path}.`,
  );
  const backend = await chooseBackend(settings.device, extractionProof(model, sequences), progress);
  await describeStore(store, plan.traces, tokenizer);
  const session = await openSession(model, layerTaps(model, layers, finalNorm), backend);
  try {
    return {
      ...store,
      computedTokens: await fillStore(store, shards, { session, device: backend.device }, progress),
    };
  } finally {
    await session.release();
  }
}

function reportPlan({ traces, skipped, notes }: Plan, data: string, progress: Progress): void {
  const reasons = describeSkipped(skipped);
  if (traces.length === 0) {
    throw new InputError(
      `${data} has nothing to extract. ${[...reasons, ...notes].join(" ")} ` +
        "--field response=NAME names the response's field, and --step-pattern another kind of marker.",
    );
  }
  for (const note of [...reasons, ...notes]) progress.note(note);
}
