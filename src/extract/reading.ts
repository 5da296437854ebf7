import type { Checkpoint } from "../checkpoint/checkpoint.js";
import { locateTokens } from "../checkpoint/recorded-tokens.js";
import type { Tokens } from "../checkpoint/tokenizer.js";
import type { ShownImage } from "../runner/embedder.js";
import type { Prompter } from "../runner/prompter.js";
import { problemText, userMessage } from "../traces/prompt.js";
import type { Trace } from "../traces/trace.js";
import { fitThinking, opensThinking } from "../traces/thinking.js";

/** What turns text and images into a checkpoint's input. */
export interface Reader extends Pick<Checkpoint, "tokenizer" | "template"> {
  prompter: Prompter;
  /** The most tokens that the model takes. */
  context: number;
  imageToken?: number;
}

/** A trace as a checkpoint reads it. */
export interface Reading {
  prompt: string;
  /** Of prompt and response. */
  tokens: Tokens;
  images: ShownImage[];
  /** What the user should hear of. */
  remarks: string[];
}

/**
 * With the ids that `generate` recorded, where it did, since decoding and encoding again can change them.
 * `borrowed` says that the user chose the template, which then outranks a recorded prompt.
 */
export async function readTrace(
  trace: Trace,
  { tokenizer, template, prompter }: Reader,
  borrowed: boolean,
): Promise<Reading> {
  const { generation, response = "" } = trace;
  const writerSaw = generation ? (generation.images ?? 0) > 0 : true;
  const paths = prompter.processor && writerSaw ? trace.images : [];
  const { text: prompt, images } = await (generation
    ? prompter.chat(generation.user, generation.system, paths)
    : prompter.chat(paths.length > 0 ? problemText(trace) : userMessage(trace), trace.system, paths));
  const unseen =
    paths.length === trace.images.length
      ? []
      : [
          prompter.processor
            ? "the response was written without the images, so they were not shown"
            : "the checkpoint reads only text, so it did not see the images",
        ];

  // A response that was cut off while its writer was still thinking stays within <think>.
  const fitted = opensThinking(generation?.prompt ?? "")
    ? { prompt, remarks: [] }
    : fitThinking(prompt, response);
  const encoded = async (...remarks: string[]): Promise<Reading> => ({
    prompt: fitted.prompt,
    tokens: await tokenizer.encode(fitted.prompt + response, template.addSpecialTokens),
    images,
    remarks: [...remarks, ...fitted.remarks, ...unseen],
  });
  if (generation?.ids === undefined || generation.prompt === undefined) return encoded();

  const [spelt] = await tokenizer.decode([(await tokenizer.encode(prompt, template.addSpecialTokens)).ids]);
  if (spelt !== generation.prompt) {
    if (borrowed)
      return encoded(
        "--template gives another prompt than the recorded one, so the text was tokenized afresh",
      );
    if (writerSaw)
      return encoded(
        "the recorded prompt has other image tokens or another template, so the text was tokenized afresh",
      );
  }
  const tokens = await locateTokens(tokenizer, generation.ids, generation.prompt + response);
  if (!tokens)
    return encoded("the recorded ids do not spell the text in this tokenizer, so it was tokenized afresh");
  const remarks =
    spelt === generation.prompt ? [] : ["the recorded prompt was used, which is not this checkpoint's own"];
  return { prompt: generation.prompt, tokens, images, remarks: [...remarks, ...unseen] };
}
