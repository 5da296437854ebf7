import { architectureOf } from "../architectures/families.js";
import { type CheckpointOptions, openCheckpoint } from "../checkpoint/checkpoint.js";
import { readEndTokens } from "../checkpoint/end-tokens.js";
import { unclosed } from "../checkpoint/tokenizer.js";
import { seededRandom } from "../numerics/random.js";
import { counted, type Progress } from "../progress.js";
import { Decoder } from "../runner/decoder.js";
import { chooseBackend } from "../runner/devices.js";
import type { Sequence } from "../runner/embedder.js";
import { loadModel } from "../runner/model.js";
import { openPrompter } from "../runner/prompter.js";
import { decodingProof } from "../runner/proof.js";
import { Scheduler } from "../runner/scheduler.js";
import { UnreadableImage } from "../vision/picture.js";
import { type LanguageModel, type Reply, type Request, Unanswerable } from "./model.js";
import type { GenerateSettings } from "./options.js";

type LocalSettings = CheckpointOptions & Pick<GenerateSettings, "device" | "batchSize">;

/** A checkpoint that decodes in this process. */
export async function openLocalModel(settings: LocalSettings, progress: Progress): Promise<LanguageModel> {
  const { batchSize = 64 } = settings;
  const checkpoint = await openCheckpoint(settings, progress);
  const { source, config, tokenizer, template } = checkpoint;
  const architecture = architectureOf(config, source.name);
  const prompter = await openPrompter(checkpoint, architecture, settings.processor);
  const model = await loadModel(checkpoint, architecture);
  const endTokens = await readEndTokens(checkpoint);
  let scheduler: Scheduler | undefined;

  async function encode(
    { system, user, images: paths, partial }: Request,
    withPartial: boolean,
  ): Promise<Sequence> {
    const { text, images } = await prompter.chat(user, system, paths).catch((error: unknown) => {
      throw error instanceof UnreadableImage ? new Unanswerable(error.message) : error;
    });
    const tokens = await tokenizer.encode(text + (withPartial ? partial : ""), template.addSpecialTokens);
    return { ids: unclosed(tokens), images };
  }

  async function complete(request: Request): Promise<Reply> {
    const { stop, maxTokens, temperature, topP, seed } = request;
    const sequence = await encode(request, true);
    const given = [...sequence.ids];
    const limit = Math.min(maxTokens, architecture.context - given.length);
    if (limit < 1)
      throw new Unanswerable(`too long for the model's context of ${counted(architecture.context, "token")}`);
    if (!scheduler) throw new Error("The model has not been prepared.");
    const [prompt, givenText] = await tokenizer.decode([[...(await encode(request, false)).ids], given]);

    /** Where the first stop string begins in the whole text; one within the partial answer does not count. */
    const stopIn = (text: string): number =>
      Math.min(...stop.map((string) => text.indexOf(string, givenText.length)).filter((index) => index >= 0));
    // A token is at least one byte, so these last tokens hold any stop string that has just been completed.
    const tail = Math.max(0, ...stop.map((string) => Buffer.byteLength(string))) + 1;
    async function isFinished(added: readonly number[]): Promise<boolean> {
      if (endTokens.has(added[added.length - 1])) return true;
      if (stop.length === 0) return false;
      const [recent] = await tokenizer.decode([[...given.slice(-1), ...added].slice(-tail)]);
      if (!stop.some((string) => recent.includes(string))) return false;
      return Number.isFinite(stopIn((await tokenizer.decode([[...given, ...added]]))[0]));
    }

    const random = seededRandom("decoding", seed);
    const { added, finished } = await scheduler.decode({
      prompt: sequence,
      limit,
      temperature,
      topP,
      random,
      isFinished,
    });
    const ids = [...given, ...added.filter((id) => !endTokens.has(id))];
    const [whole] = await tokenizer.decode([ids]);
    const text = whole.slice(prompt.length, stopIn(whole));
    return {
      text,
      truncated: !finished,
      promptTokens: given.length,
      completionTokens: added.length,
      prompt,
      ids,
    };
  }

  return {
    name: (checkpoint.adapter?.source ?? source).name,
    identity: [
      await model.weights.digest(),
      config.model_type,
      architecture.config,
      template.render("?"),
      [...endTokens],
      prompter.processor,
    ],
    sees: prompter.processor !== undefined,
    concurrency: batchSize,
    async prepare(requests) {
      const unseen = requests.filter(({ images }) => images.length > 0).length;
      if (unseen > 0 && !prompter.processor)
        progress.note(
          `The checkpoint reads only text, so it does not see the images of ${counted(unseen, "trace")}.`,
        );
      // One at a time, since each decodes its images. A request that cannot be answered is skipped when it is asked.
      const prompts: Sequence[] = [];
      for (const request of requests) {
        try {
          const prompt = await encode(request, true);
          if (prompt.ids.length < architecture.context) prompts.push(prompt);
        } catch (error) {
          if (!(error instanceof Unanswerable)) throw error;
        }
      }
      if (prompts.length === 0) return;
      const { device } = await chooseBackend(settings.device, decodingProof(model, prompts), progress);
      scheduler = new Scheduler(await Decoder.open(model, device), batchSize);
    },
    complete,
    close: async () => scheduler?.close(),
  };
}
