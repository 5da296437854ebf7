import { existsSync } from "node:fs";
import { join } from "node:path";
import pMap from "p-map";
import type { Tokenizer } from "../checkpoint/tokenizer.js";
import { digestOfFile } from "../formats/digest.js";
import { writeWhole } from "../formats/writing.js";
import { IMAGES_FOLDER, type Store } from "../store/layout.js";
import type { Row, StoredImage } from "../store/tables.js";
import { prepareStore, type TraceToStore } from "../store/write.js";
import { thumbnailOf, UnreadableImage } from "../vision/picture.js";
import type { Diagram } from "./diagrams.js";
import type { PlannedTrace } from "./plan.js";

/** Starts a store or takes one up again, and writes all that says what its states are. */
export async function describeStore(
  store: Store,
  planned: readonly PlannedTrace[],
  tokenizer: Tokenizer,
): Promise<void> {
  const thumbnails = new Map<string, Buffer>();
  const traces = await pMap(
    planned,
    async ({
      trace: { trace, question, response, answer, labels },
      prompt,
      ids,
      diagrams,
    }): Promise<TraceToStore> => {
      const images: StoredImage[] = [];
      for (const { step, path } of worthShowing(diagrams)) {
        const file = `${IMAGES_FOLDER}/${(await digestOfFile(path).catch(() => "")).slice(0, 32)}.png`;
        try {
          if (!thumbnails.has(file) && !existsSync(join(store.path, file)))
            thumbnails.set(file, await thumbnailOf(path));
          images.push({ step, file });
        } catch (error) {
          // The plan has dealt with those that the model was to see.
          if (!(error instanceof UnreadableImage)) throw error;
        }
      }
      return {
        trace,
        question,
        prompt,
        response,
        ids,
        labels: { answer, ...labels },
        ...(images.length > 0 && { images }),
      };
    },
    { concurrency: 4 },
  );
  await prepareStore(store, await rowsOf(planned, tokenizer), traces);
  for (const [file, bytes] of thumbnails) await writeWhole(join(store.path, file), bytes);
}

/** The problem's own images, and the last figure of each step. */
function worthShowing(diagrams: readonly Diagram[]): Diagram[] {
  return diagrams.filter(({ step }, index) => step === null || diagrams.at(index + 1)?.step !== step);
}

async function rowsOf(traces: readonly PlannedTrace[], tokenizer: Tokenizer): Promise<Row[]> {
  const kept = [...new Set(traces.flatMap(({ sites }) => sites.map(({ id }) => id)))];
  const texts = new Map(
    (await tokenizer.decode(kept.map((id) => [id]))).map((text, index) => [kept[index], text]),
  );
  return traces.flatMap(({ trace: { trace, group }, sites, pooled }) => [
    ...sites.map(({ site, step, token, id, start, end, category, label }) => {
      const span = { token_start: start, token_end: end };
      return { trace, group, site, step, token, token_id: id, ...span, text: texts.get(id), category, label };
    }),
    ...pooled.map(({ site, step, text }) => {
      return {
        trace,
        group,
        site,
        step,
        token: null,
        token_id: null,
        token_start: null,
        token_end: null,
        text,
        category: null,
        label: null,
      };
    }),
  ]);
}
