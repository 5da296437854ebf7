import { architectureOf } from "../architectures/families.js";
import type { Checkpoint } from "../checkpoint/checkpoint.js";
import { readEndTokens } from "../checkpoint/end-tokens.js";
import { readSpecialTokens } from "../checkpoint/tokenizer-config.js";
import { unclosed } from "../checkpoint/tokenizer.js";
import { type Example as Exportable, examplesFor } from "../dataset/examples.js";
import { LAYOUTS } from "../dataset/layouts.js";
import { questionOf } from "../dataset/question.js";
import { InputError } from "../errors.js";
import type { Progress } from "../progress.js";
import type { ShownImage } from "../runner/embedder.js";
import { openPrompter } from "../runner/prompter.js";
import { filled } from "../solve/prompts.js";
import { problemText } from "../traces/prompt.js";
import { readTraces } from "../traces/records.js";
import { describeSkipped, listTraces } from "../traces/skipped.js";
import { fitThinking, opensThinking } from "../traces/thinking.js";
import type { Skipped, Trace } from "../traces/trace.js";
import { UnreadableImage } from "../vision/picture.js";
import { readHeldOut } from "./held-out.js";
import type { TrainSettings, Tuning } from "./options.js";

/** A record as the trainer gets it. */
export interface Example extends Exportable {
  /** What `generate` gives the model for this problem. */
  promptIds: number[];
  /** What the model is taught to write, with its end token. GRPO has none. */
  responseIds: number[];
  images: ShownImage[];
}

export interface Examples {
  examples: Example[];
  endToken: number;
  skipped: Skipped[];
  notes: string[];
}

/**
 * Stepscope tokenizes the examples itself. A trainer's templates differ from the checkpoint's own in system prompts,
 * thinking and end tokens, and it cuts what is too long without a word.
 */
export async function prepareExamples(
  checkpoint: Checkpoint,
  opening: string,
  settings: TrainSettings,
  { grpo, maxLength, trainer }: Tuning,
  progress: Progress,
): Promise<Examples> {
  const { source, config, tokenizer, template } = checkpoint;
  const architecture = architectureOf(config, source.name);
  const prompter = await openPrompter(checkpoint, architecture, settings.processor);
  const limit = Math.min(maxLength, architecture.context);
  const tooLong =
    `${grpo ? `with ${grpo.maxTokens} tokens to answer in (--max-tokens), ` : ""}longer than ${limit} tokens ` +
    `(${limit === maxLength ? "--max-length" : "the model's context"})`;
  const endToken = await chooseEndToken(checkpoint);
  const reserved = new Set([...(await readEndTokens(checkpoint)), architecture.vision?.imageToken]);
  const heldOut = await readHeldOut(settings);

  const remarks = new Map<string, Trace[]>();
  /** An example, or the reason that there is none. */
  async function exampleOf(usable: Exportable): Promise<Example | string> {
    const { trace } = usable;
    const response = trace.response ?? "";
    if (heldOut.has(questionOf(trace))) return "the problem is among those held out";
    if (trace.images.length > 0 && !prompter.processor)
      return "the problem has images, and the checkpoint reads only text";

    const user = filled(opening, problemText(trace));
    const { text, images } = await prompter.chat(user, trace.system, trace.images);
    const fitted = grpo ? { prompt: text, remarks: [] } : fitThinking(text, response);
    // What the fitting adds to the prompt is the model's to write.
    const whole = fitted.prompt + response;
    const prompt = whole.startsWith(text) ? text : fitted.prompt;
    const promptIds = unclosed(await tokenizer.encode(prompt, template.addSpecialTokens));
    const example = { ...usable, thinking: opensThinking(text), images, promptIds, responseIds: [] };
    if (grpo) return example.promptIds.length + grpo.maxTokens > limit ? tooLong : example;

    const joint = await tokenizer.encode(whole, template.addSpecialTokens);
    const seam = joint.ends.findIndex((end) => end > prompt.length);
    const ids = unclosed(joint);
    const spansSeam = joint.starts[seam] < prompt.length;
    const written = spansSeam
      ? (await tokenizer.encode(whole.slice(prompt.length), false)).ids
      : ids.slice(seam);
    if (written.some((id) => reserved.has(id))) return "the response holds an end token or an image token";
    if (example.promptIds.length + written.length + 1 > limit) return tooLong;
    const differs = [...example.promptIds, ...written].join() !== ids.join();
    for (const remark of [...fitted.remarks, ...(differs ? [SEAM] : [])]) {
      const traces = remarks.get(remark) ?? [];
      traces.push(trace);
      remarks.set(remark, traces);
    }
    return { ...example, responseIds: [...written, endToken] };
  }

  const examples: Example[] = [];
  const { examples: usable, skipped } = await examplesFor(
    grpo ? "grpo" : "sft",
    await readTraces(settings.data, settings),
    { prompt: opening, images: true, thinking: false },
    trainer === "verl" ? LAYOUTS.verl[0].reserved : undefined,
    progress,
  );
  for (const each of usable) {
    const outcome = await exampleOf(each).catch((error: unknown) => {
      if (error instanceof UnreadableImage) return error.message;
      throw error;
    });
    if (typeof outcome === "string") skipped.push({ trace: each.trace.trace, reason: outcome });
    else examples.push(outcome);
  }
  if (examples.length === 0)
    throw new InputError(`${settings.data} has nothing to train on. ${describeSkipped(skipped).join(" ")}`);
  const notes = [...remarks].map(([remark, traces]) => `In ${listTraces(traces)}, ${remark}.`);
  return { examples, endToken, skipped, notes: [...describeSkipped(skipped), ...notes] };
}

const SEAM =
  "the prompt's last tokens change when the response is tokenized with it; training takes the prompt as generate gives it";

/**
 * The template's end of turn, if these weights already end their answers with it, and otherwise their own end of text.
 * A base model has never been trained on the end of turn, and LoRA leaves the embedding that it would need frozen.
 */
async function chooseEndToken(checkpoint: Checkpoint): Promise<number> {
  const { source, vocabulary, tokenizer, template } = checkpoint;
  const own = await readEndTokens({ ...checkpoint, template: { ...template, endToken: undefined } });
  const question = "Which question is this?";
  const { ids } = await tokenizer.encode(template.render(question).split(question).at(-1) ?? "", false);
  const named = (await readSpecialTokens(vocabulary)).eos_token;
  const token =
    ids.find((id) => own.has(id)) ?? (named === undefined ? null : tokenizer.idOf(named)) ?? [...own].at(0);
  if (token === undefined)
    throw new InputError(`${source.name} names no end token. Set eos_token in its tokenizer_config.json.`);
  return token;
}
