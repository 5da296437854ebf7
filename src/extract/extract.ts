import { withListsOnDisk } from "../formats/lists.js";
import { validate } from "../formats/schema.js";
import { byteSize, counted, type Progress, silent } from "../progress.js";
import { isDealtTo, parseShare } from "../share.js";
import { missingShards, type Store } from "../store/layout.js";
import { rowCount } from "../store/manifest.js";
import { bytesToWrite } from "../store/write.js";
import { prepareToCompute } from "./compute.js";
import { layOutStore, type Layout } from "./lay-out.js";
import { type ExtractOptions, extractOptionsSchema, type ExtractSettings } from "./options.js";
import { describeStore } from "./tables.js";

export interface Extraction extends Store {
  /** Tokens computed by this call; 0 where the store was already finished. */
  computedTokens: number;
}

/** Takes a checkpoint's hidden states at the sites of some traces into a store, or finishes that store. */
export async function extract(options: ExtractOptions, progress: Progress = silent): Promise<Extraction> {
  const settings = validate(extractOptionsSchema, options, "extract");
  return withListsOnDisk(async (newList) =>
    finishStore(await layOutStore(settings, newList, progress), settings, progress),
  );
}

async function finishStore(
  layout: Layout,
  settings: ExtractSettings,
  progress: Progress,
): Promise<Extraction> {
  const { store, plan, model, tokenizer } = layout;
  const { shards } = store.manifest;
  const missing = missingShards(store);
  const size = `${counted(rowCount(shards), "row")} × ${counted(store.manifest.layers.length, "layer")} from ${counted(plan.count, "trace")}`;
  const share = parseShare(settings.shard);
  const wanted = missing.filter((shard) => isDealtTo(share, shard));
  if (wanted.length === 0) {
    await describeStore(store, plan.traces, tokenizer);
    progress.note(
      missing.length === 0
        ? `Reusing the finished store ${store.path}: ${size}.`
        : `This share is done. ${store.path} waits for ${counted(missing.length, "shard")} of the others.`,
    );
    return { ...store, computedTokens: 0 };
  }

  const doing = share.count > 1 ? "this share has" : "resuming with";
  const part =
    wanted.length < shards.length ? `, ${doing} ${wanted.length} of ${shards.length} shards left` : "";
  progress.note(
    `${model.weights.name}: ${size}${part}; ${byteSize(bytesToWrite(store))} to write to ${store.path}.`,
  );
  // A device that is refused leaves no store behind.
  const compute = await prepareToCompute(layout, wanted, settings, progress);
  await describeStore(store, plan.traces, tokenizer);
  return { ...store, computedTokens: await compute() };
}
