import { basename } from "node:path";
import { architectureOf } from "../architectures/families.js";
import { openCheckpoint, readTrainingStep } from "../checkpoint/checkpoint.js";
import type { Tokenizer } from "../checkpoint/tokenizer.js";
import { InputError } from "../errors.js";
import { digestOf } from "../formats/digest.js";
import { version } from "../package.js";
import type { Progress } from "../progress.js";
import { loadModel, type Model } from "../runner/model.js";
import { openPrompter } from "../runner/prompter.js";
import { chooseLayers } from "../store/layers.js";
import type { Store } from "../store/layout.js";
import { FORMAT } from "../store/manifest.js";
import { checkResumable } from "../store/write.js";
import { readTraces } from "../traces/records.js";
import { describeSkipped } from "../traces/skipped.js";
import { divideIntoShards, runsOf } from "./fill.js";
import { withLabelsFrom } from "./labels.js";
import type { ExtractSettings } from "./options.js";
import { type Plan, planExtraction, type PlannedTrace } from "./plan.js";

/** A store as it is to be, and what will fill it. */
export interface Layout {
  store: Store;
  /** The traces of each shard. */
  shards: PlannedTrace[][];
  model: Model;
  tokenizer: Tokenizer;
}

/** Settles all that decides a store's numbers, and refuses a folder that holds others. It writes and computes nothing. */
export async function layOutStore(settings: ExtractSettings, progress: Progress): Promise<Layout> {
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
          plan.traces.map(({ ids, pooled }) =>
            digestOf([[...ids], pooled.map(({ sequence }) => [...sequence.ids])]),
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

  return { store, shards, model, tokenizer };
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
