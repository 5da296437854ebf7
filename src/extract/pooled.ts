import { fileOf, type ImageFile } from "../runner/embedder.js";
import { middleStep } from "../traces/sites.js";
import type { CodeBlock } from "../traces/span.js";
import { UnreadableImage } from "../vision/picture.js";
import type { Diagram } from "./diagrams.js";
import type { Reader } from "./reading.js";

/** What a model is to read, as plain data. */
export interface PlannedSequence {
  ids: Int32Array;
  images: ImageFile[];
}

/** Code or a picture that is fed alone, and the tokens whose states are averaged. */
export interface Pooled {
  site: "code_pooled" | "image_pooled";
  step: number;
  text: string | null;
  sequence: PlannedSequence;
  tokens: number[];
}

/** A trace's pooled rows, or why it has none. */
export type Pooling = { pooled: Pooled[] } | { lack: string };

/**
 * The middle step's code and, where `source` says which, its picture: the last that the step drew, or the record's
 * first. A trace gives both or neither, so that the two are compared on the same problems.
 */
export async function poolTrace(
  blocks: readonly CodeBlock[],
  diagrams: readonly Diagram[],
  source: "executed" | "record" | undefined,
  { tokenizer, prompter, context, imageToken }: Reader,
): Promise<Pooling> {
  const step = middleStep(blocks);
  if (step === undefined) return { lack: "there is no code" };
  const text = blocks
    .filter((block) => block.step === step)
    .map((block) => block.source)
    .join("\n");
  const code = await tokenizer.encode(text, true);
  // A token that the tokenizer added, such as BOS, spans nothing.
  const tokens = [...code.ids.keys()].filter((token) => code.ends[token] > 0);
  const pooled: Pooled[] = [
    { site: "code_pooled", step, text, sequence: { ids: Int32Array.from(code.ids), images: [] }, tokens },
  ];

  if (source !== undefined) {
    const diagram = source === "record" ? diagrams.at(0) : diagrams.findLast((each) => each.step === step);
    if (!diagram)
      return {
        lack:
          source === "record" ? "the record has no image" : "the middle step's code failed or drew nothing",
      };
    try {
      const { text: spelt, images } = await prompter.alone(diagram.path);
      const { ids } = await tokenizer.encode(spelt, true);
      const features = [...ids.keys()].filter((token) => ids[token] === imageToken);
      pooled.push({
        site: "image_pooled",
        step,
        text: null,
        sequence: { ids: Int32Array.from(ids), images: images.map(fileOf) },
        tokens: features,
      });
    } catch (error) {
      if (!(error instanceof UnreadableImage)) throw error;
      return { lack: error.message };
    }
  }
  return pooled.some(({ sequence }) => sequence.ids.length > context)
    ? { lack: "the code or image is too long for the model's context" }
    : { pooled };
}
