import { basename } from "node:path";
import { architectureOf } from "../architectures/families.js";
import { openCheckpoint, readTrainingStep } from "../checkpoint/checkpoint.js";
import type { Tokenizer } from "../checkpoint/tokenizer.js";
import { InputError } from "../errors.js";
import { digestOf } from "../formats/digest.js";
import { collect, type NewList, withListsOnDisk } from "../formats/lists.js";
import { version } from "../package.js";
import type { Progress } from "../progress.js";
import { loadModel, type Model } from "../runner/model.js";
import { openPrompter } from "../runner/prompter.js";
import { chooseLayers } from "../store/layers.js";
import type { Store } from "../store/layout.js";
import { FORMAT } from "../store/manifest.js";
import { checkResumable } from "../store/write.js";
import { streamTraces } from "../traces/records.js";
import { describeSkipped } from "../traces/skipped.js";
import type { Trace } from "../traces/trace.js";
import { withLabelsFrom } from "./labels.js";
import type { ExtractSettings } from "./options.js";
import { type Plan, planExtraction } from "./plan.js";
import { type Shard, shardsOf, type Survey, survey } from "./shards.js";

/** A store as it is to be, and what will fill it. */
export interface Layout {
  store: Store;
  plan: Plan;
  shards: Iterable<Shard>;
  sizes: Survey;
  model: Model;
  tokenizer: Tokenizer;
}

/**
 * Settles all that decides a store's numbers, and refuses a folder that holds others. It computes nothing, and writes
 * only to lists, from which the layout goes on reading.
 */
export async function layOutStore(
  settings: ExtractSettings,
  newList: NewList,
  progress: Progress,
): Promise<Layout> {
  const { data, anchor, finalNorm, precision, seed } = settings;
  let records: Iterable<Trace> = await withListsOnDisk((passing) =>
    collect(streamTraces(data, settings, passing), newList),
  );
  for (const file of settings.labels) records = await withLabelsFrom(file, records, newList);

  // All that can be refused is refused before the weights are downloaded.
  const checkpoint = await openCheckpoint(settings, progress);
  const { source, adapter, config, tokenizer, template } = checkpoint;
  const architecture = architectureOf(config, source.name);
  const { hidden, blocks, context, vision } = architecture;
  const allLayers = [...Array(blocks + 1).keys()];
  const layers = chooseLayers(settings.layers ?? allLayers, allLayers, source.name);
  const prompter = await openPrompter(checkpoint, architecture, settings.processor);
  const reader = { tokenizer, template, prompter, context, imageToken: vision?.imageToken };
  const plan = await planExtraction(records, reader, settings, newList);
  reportPlan(plan, data, progress);

  const model = await loadModel(checkpoint, architecture);
  const shards = shardsOf(plan.traces, prompter);
  const sizes = survey(plan.traces, shards);
  const store: Store = {
    path: settings.out,
    manifest: {
      format: FORMAT,
      stepscope: version,
      name: settings.name,
      training_step: await readTrainingStep(checkpoint),
      hidden,
      layers,
      shards: sizes.rows,
      fingerprint: {
        weights: await model.weights.digest(),
        config: digestOf([config.model_type, architecture.config]),
        ...sizes.digests,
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

  return { store, plan, shards, sizes, model, tokenizer };
}

function reportPlan({ count, skipped, notes }: Plan, data: string, progress: Progress): void {
  const reasons = describeSkipped(skipped);
  if (count === 0) {
    throw new InputError(
      `${data} has nothing to extract. ${[...reasons, ...notes].join(" ")} ` +
        "--field response=NAME names the response's field, and --step-pattern another kind of marker.",
    );
  }
  for (const note of [...reasons, ...notes]) progress.note(note);
}
