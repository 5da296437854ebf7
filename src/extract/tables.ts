import { existsSync } from "node:fs";
import { join } from "node:path";
import { pMapIterable } from "p-map";
import type { Tokenizer } from "../checkpoint/tokenizer.js";
import { digestOfFile } from "../formats/digest.js";
import { collect, repeatable, withListsOnDisk } from "../formats/lists.js";
import { writeWhole } from "../formats/writing.js";
import { IMAGES_FOLDER, type Store } from "../store/layout.js";
import type { Row, StoredImage } from "../store/tables.js";
import { prepareStore, type TraceToStore } from "../store/write.js";
import { thumbnailOf, UnreadableImage } from "../vision/picture.js";
import type { Diagram } from "./diagrams.js";
import type { PlannedTrace } from "./plan.js";

/** Starts a store or takes one up again, and writes all that says what its states are. */
export function describeStore(
  store: Store,
  planned: Iterable<PlannedTrace>,
  tokenizer: Tokenizer,
): Promise<void> {
  return withListsOnDisk(async (newList) => {
    // They wait, since a store that is refused must not be written to.
    const thumbnails = newList<{ file: string; bytes: Buffer }>();
    const made = new Set<string>();

    async function imagesOf(diagrams: readonly Diagram[]): Promise<StoredImage[]> {
      const images: StoredImage[] = [];
      for (const { step, path } of worthShowing(diagrams)) {
        const file = `${IMAGES_FOLDER}/${(await digestOfFile(path).catch(() => "")).slice(0, 32)}.png`;
        try {
          if (!made.has(file) && !existsSync(join(store.path, file))) {
            thumbnails.push({ file, bytes: await thumbnailOf(path) });
            made.add(file);
          }
          images.push({ step, file });
        } catch (error) {
          // The plan has dealt with those that the model was to see.
          if (!(error instanceof UnreadableImage)) throw error;
        }
      }
      return images;
    }

    const described = pMapIterable(
      planned,
      async (each) => storedTrace(each, await imagesOf(each.diagrams)),
      { concurrency: 4 },
    );
    await prepareStore(store, await rowsOf(planned, tokenizer), await collect(described, newList));
    for (const { file, bytes } of thumbnails) await writeWhole(join(store.path, file), bytes);
  });
}

function storedTrace(
  { trace: { trace, question, response, answer, labels }, prompt, ids }: PlannedTrace,
  images: StoredImage[],
): TraceToStore {
  return {
    trace,
    question,
    prompt,
    response,
    ids,
    labels: { answer, ...labels },
    ...(images.length > 0 && { images }),
  };
}

/** The problem's own images, and the last figure of each step. */
function worthShowing(diagrams: readonly Diagram[]): Diagram[] {
  return diagrams.filter(({ step }, index) => step === null || diagrams.at(index + 1)?.step !== step);
}

async function rowsOf(traces: Iterable<PlannedTrace>, tokenizer: Tokenizer): Promise<Iterable<Row>> {
  const ids = new Set<number>();
  for (const { sites } of traces) for (const { id } of sites) ids.add(id);
  const kept = [...ids];
  const texts = new Map(
    (await tokenizer.decode(kept.map((id) => [id]))).map((text, index) => [kept[index], text]),
  );
  return repeatable(function* () {
    for (const {
      trace: { trace, group },
      sites,
      pooled,
    } of traces) {
      for (const { site, step, token, id, start, end, category, label } of sites) {
        const place = { token, token_id: id, token_start: start, token_end: end };
        yield { trace, group, site, step, ...place, text: texts.get(id), category, label };
      }
      for (const { site, step, text } of pooled) {
        const place = { token: null, token_id: null, token_start: null, token_end: null };
        yield { trace, group, site, step, ...place, text, category: null, label: null };
      }
    }
  });
}
