import { basename } from "node:path";
import { architectureOf } from "../architectures/families.js";
import { openCheckpoint } from "../checkpoint/checkpoint.js";
import type { Tokenizer } from "../checkpoint/tokenizer.js";
import { Weights } from "../checkpoint/weights.js";
import { InputError } from "../errors.js";
import { digestOf } from "../formats/digest.js";
import { validate } from "../formats/schema.js";
import { version } from "../package.js";
import { byteSize, counted, type Progress, silent } from "../progress.js";
import { chooseBackend } from "../runner/devices.js";
import { assembleModel } from "../runner/model.js";
import { extractionProof } from "../runner/proof.js";
import { layerTaps, openSession } from "../runner/session.js";
import { chooseLayers } from "../store/layers.js";
import { missingShards, type Store } from "../store/layout.js";
import { FORMAT } from "../store/manifest.js";
import type { Row, StoredTrace } from "../store/tables.js";
import { bytesToWrite, checkResumable, prepareStore } from "../store/write.js";
import { readTraces } from "../traces/records.js";
import { describeSkipped } from "../traces/skipped.js";
import { divideIntoShards, fillStore, neededIds } from "./fill.js";
import { withLabelsFrom } from "./labels.js";
import { type ExtractOptions, extractOptionsSchema } from "./options.js";
import { type Plan, planExtraction, type PlannedTrace } from "./plan.js";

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
  const { source, config, tokenizer, template } = checkpoint;
  const architecture = architectureOf(config, source.name);
  const { hidden, blocks, context } = architecture;
  const allLayers = [...Array(blocks + 1).keys()];
  const layers = chooseLayers(settings.layers ?? allLayers, allLayers, source.name);
  const plan = await planExtraction(records, checkpoint, context, settings);
  reportPlan(plan, data, progress);

  const model = assembleModel(architecture, await Weights.open(source));
  const shards = divideIntoShards(plan.traces);
  const store: Store = {
    path: settings.out,
    manifest: {
      format: FORMAT,
      stepscope: version,
      name: settings.name,
      hidden,
      layers,
      shards: shards.map((traces) => traces.flatMap(({ sites }) => sites).length),
      fingerprint: {
        weights: await model.weights.digest(),
        config: digestOf([config.model_type, architecture.config]),
        tokens: digestOf(plan.traces.map(({ ids }) => digestOf(ids))),
        sites: digestOf(shards.map((traces) => traces.map(({ sites }) => sites.map(({ token }) => token)))),
        "final norm": String(finalNorm),
        precision,
      },
      extraction: {
        model: source.name,
        revision: source.revision,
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

  const rows = await rowsOf(plan.traces, tokenizer);
  const missing = missingShards(store);
  const size = `${counted(rows.length, "row")} × ${counted(layers.length, "layer")} from ${counted(plan.traces.length, "trace")}`;
  const traces = plan.traces.map(storedTrace);
  if (missing.length === 0) {
    await prepareStore(store, rows, traces);
    progress.note(`Reusing the finished store ${store.path}: ${size}.`);
    return { ...store, computedTokens: 0 };
  }

  const resumed =
    missing.length < shards.length ? `, resuming with ${missing.length} of ${shards.length} shards left` : "";
  progress.note(
    `${source.name}: ${size}${resumed}; ${byteSize(bytesToWrite(store))} to write to ${store.path}.`,
  );
  const backend = await chooseBackend(
    settings.device,
    extractionProof(model, plan.traces.map(neededIds)),
    progress,
  );
  await prepareStore(store, rows, traces);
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
      `${data} has nothing to extract. ${reasons.join(" ")} ` +
        "--field response=NAME names the response's field, and --step-pattern another kind of marker.",
    );
  }
  for (const note of [...reasons, ...notes]) progress.note(note);
}

async function rowsOf(traces: readonly PlannedTrace[], tokenizer: Tokenizer): Promise<Row[]> {
  const kept = [...new Set(traces.flatMap(({ ids, sites }) => sites.map(({ token }) => ids[token])))];
  const texts = new Map(
    (await tokenizer.decode(kept.map((id) => [id]))).map((text, index) => [kept[index], text]),
  );
  return traces.flatMap(({ trace: { trace, group }, prompt, tokens, ids, sites }) =>
    sites.map(({ site, step, token, category, label }) => {
      return {
        trace,
        group,
        site,
        step,
        token,
        token_id: ids[token],
        token_start: tokens.starts[token] - prompt.length,
        token_end: tokens.ends[token] - prompt.length,
        text: texts.get(ids[token]),
        category,
        label,
      };
    }),
  );
}

function storedTrace({
  trace: { trace, question, response, answer, labels },
  prompt,
  ids,
}: PlannedTrace): StoredTrace {
  return { trace, question, prompt, response, ids, labels: { answer, ...labels } };
}
