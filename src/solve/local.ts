import { architectureOf } from "../architectures/families.js";
import { openCheckpoint } from "../checkpoint/checkpoint.js";
import { readEndTokens } from "../checkpoint/end-tokens.js";
import { Weights } from "../checkpoint/weights.js";
import { seededRandom } from "../numerics/random.js";
import { counted, type Progress } from "../progress.js";
import { Decoder } from "../runner/decoder.js";
import { chooseBackend } from "../runner/devices.js";
import { assembleModel } from "../runner/model.js";
import { decodingProof } from "../runner/proof.js";
import { Scheduler } from "../runner/scheduler.js";
import { withoutPlaceholders } from "../traces/prompt.js";
import { type LanguageModel, type Reply, type Request, Unanswerable } from "./model.js";
import type { GenerateSettings } from "./options.js";

type LocalSettings = Pick<GenerateSettings, "model" | "template" | "device" | "batchSize">;

/** A checkpoint that decodes in this process. */
export async function openLocalModel(settings: LocalSettings, progress: Progress): Promise<LanguageModel> {
  const { batchSize = 32 } = settings;
  const checkpoint = await openCheckpoint(settings, progress);
  const { source, config, tokenizer, template } = checkpoint;
  const architecture = architectureOf(config, source.name);
  const model = assembleModel(architecture, await Weights.open(source));
  const endTokens = await readEndTokens(checkpoint);
  let scheduler: Scheduler | undefined;

  async function encode({ system, user, partial }: Request, withPartial: boolean): Promise<number[]> {
    const text = template.render(withoutPlaceholders(user), system) + (withPartial ? partial : "");
    const { ids, ends } = await tokenizer.encode(text, template.origin === null);
    // Some tokenizers close every text with an end token, after which a model would start on something else.
    return ids.slice(0, ends.findLastIndex((end) => end > 0) + 1);
  }

  async function complete(request: Request): Promise<Reply> {
    if (!scheduler) throw new Error("The model has not been prepared.");
    const { stop, maxTokens, temperature, topP, seed } = request;
    const given = await encode(request, true);
    const limit = Math.min(maxTokens, architecture.context - given.length);
    if (limit < 1)
      throw new Unanswerable(`too long for the model's context of ${counted(architecture.context, "token")}`);
    const [prompt, givenText] = await tokenizer.decode([await encode(request, false), given]);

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
      prompt: given,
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
    name: source.name,
    identity: [
      await model.weights.digest(),
      config.model_type,
      architecture.config,
      template.render("?"),
      [...endTokens],
    ],
    concurrency: batchSize,
    async prepare(requests) {
      const unseen = requests.filter(({ images }) => images.length > 0).length;
      if (unseen > 0)
        progress.note(
          `The checkpoint reads only text, so it does not see the images of ${counted(unseen, "trace")}.`,
        );
      const prompts = await Promise.all(requests.map((request) => encode(request, true)));
      const { device } = await chooseBackend(settings.device, decodingProof(model, prompts), progress);
      scheduler = new Scheduler(await Decoder.open(model, device), batchSize);
    },
    complete,
    close: async () => scheduler?.close(),
  };
}
