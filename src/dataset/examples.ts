import { isTruncated, usableReference } from "../evaluate/score.js";
import { digestOf, digestOfFile } from "../formats/digest.js";
import type { Content } from "../formats/writing.js";
import type { Progress } from "../progress.js";
import { filled } from "../solve/prompts.js";
import { isProblem } from "../solve/tasks.js";
import { isAmong } from "../traces/generation.js";
import { problemText, userMessage, withImages } from "../traces/prompt.js";
import type { Skipped, Trace } from "../traces/trace.js";
import { readPicture, UnreadableImage } from "../vision/picture.js";

/** Learning from responses, or from rewards for the model's own. */
export type Use = "sft" | "grpo";

export interface Image {
  path: string;
  digest: string;
}

/** A record as a trainer gets it. */
export interface Example {
  trace: Trace;
  system?: string;
  /** The user's turn: text and images in order. */
  user: (string | Image)[];
  /** Whether the model's chat template opens `<think>`, which the reward cannot tell from a response. */
  thinking: boolean;
}

export interface Asking {
  /** With a slot for the problem. It replaces any recorded prompt. */
  prompt?: string;
  system?: string;
  images: boolean;
  thinking: boolean;
}

/** `reserved` matches text that the trainer would take for something else. */
export async function examplesFor(
  use: Use,
  traces: readonly Trace[],
  asking: Asking,
  reserved: RegExp | undefined,
  progress: Progress,
): Promise<{ examples: Example[]; skipped: Skipped[] }> {
  const examples: Example[] = [];
  const skipped: Skipped[] = [];
  const prompts = new Set<string>();

  async function add(trace: Trace): Promise<string | undefined> {
    const lack = whatLacks(use, trace);
    if (lack !== undefined) return lack;
    const { text, system, paths } = turnOf(use, trace, asking);
    const user = withImages(text, await Promise.all(paths.map(checkedImage)));
    const words = [system, ...user, use === "sft" && trace.response].filter(
      (part) => typeof part === "string",
    );
    const clash = reserved?.exec(words.join("\n"))?.[0];
    if (clash !== undefined) return `the trainer would read ${clash} in its text as a placeholder`;
    if (/\p{Cs}/u.test(words.join("\n")))
      return "its text has half of a surrogate pair, which is not Unicode";
    if (use === "grpo") {
      const key = digestOf([system, user.map((part) => (typeof part === "string" ? part : part.digest))]);
      if (prompts.has(key)) return "an earlier record has the same prompt";
      prompts.add(key);
    }
    examples.push({ trace, system, user, thinking: asking.thinking });
    return undefined;
  }

  const advance = progress.task(`Checking for ${use.toUpperCase()}`, traces.length, "records");
  for (const trace of traces) {
    const reason = await add(trace).catch((error: unknown) => {
      if (error instanceof UnreadableImage) return error.message;
      throw error;
    });
    if (reason !== undefined) skipped.push({ trace: trace.trace, reason });
    advance(1);
  }
  return { examples, skipped };
}

function whatLacks(use: Use, trace: Trace): string | undefined {
  if (!isProblem(trace)) return "no question";
  if (use === "grpo") return usableReference(trace).unscored;
  if (!trace.response?.trim()) return "no response";
  // A trainer ends every response with the end token, and would teach the model to stop there.
  return isTruncated(trace) ? "the token limit cut its response off" : undefined;
}

/** What `extract` puts before the response; with a prompt of the user's, what `generate` asks with it. */
function turnOf(use: Use, trace: Trace, asking: Asking): { text: string; system?: string; paths: string[] } {
  const generation = asking.prompt === undefined ? trace.generation : undefined;
  const paths = asking.images && (!generation || (generation.images ?? 0) > 0) ? trace.images : [];
  const system = asking.system ?? (generation ?? trace).system;
  if (asking.prompt !== undefined) return { text: filled(asking.prompt, problemText(trace)), system, paths };
  if (!generation) return { text: paths.length > 0 ? problemText(trace) : userMessage(trace), system, paths };
  // The last prompt of these quotes an earlier solution, which would give a policy its answer.
  const isRevision = use === "grpo" && isAmong(generation.method, ["reflexion", "critic"]);
  return { text: (isRevision ? generation.calls?.at(0)?.user : undefined) ?? generation.user, system, paths };
}

/** Decoded whole, so that a damaged file is found now and not hours into training. */
async function checkedImage(path: string): Promise<Image> {
  await readPicture(path);
  return { path, digest: await digestOfFile(path) };
}

export function imagesOf({ user }: Example): Image[] {
  return user.filter((part) => typeof part !== "string");
}

/** The pixels that Stepscope shows a model. Trainers would ignore an EXIF turn, and make what is transparent black. */
export async function pngOf({ path }: Image): Promise<Buffer> {
  const { data, width, height } = await readPicture(path);
  const { default: sharp } = await import("sharp");
  return sharp(data, { raw: { width, height, channels: 3 } })
    .png()
    .toBuffer();
}

/** Where a dataset or a run keeps an image. */
export function imageFile({ digest }: Pick<Image, "digest">, extension = "png"): string {
  return `images/${digest.slice(0, 32)}.${extension}`;
}

/** For `writeOutputs`. Each is made only as it is written. */
export function pngFiles(images: readonly Image[]): Record<string, Content> {
  async function* lazily(image: Image): AsyncIterable<Uint8Array> {
    yield await pngOf(image);
  }
  return Object.fromEntries(images.map((image) => [imageFile(image), lazily(image)]));
}
