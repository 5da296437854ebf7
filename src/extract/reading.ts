import type { Checkpoint } from "../checkpoint/checkpoint.js";
import { locateTokens } from "../checkpoint/recorded-tokens.js";
import type { Tokens } from "../checkpoint/tokenizer.js";
import { userMessage } from "../traces/prompt.js";
import type { Trace } from "../traces/trace.js";

/** A trace as a checkpoint reads it. */
export interface Reading {
  prompt: string;
  /** Of prompt and response. */
  tokens: Tokens;
  /** What the user should hear of. */
  remarks: string[];
}

/**
 * With the ids that `generate` recorded, where it did, since decoding and encoding again can change them.
 * `borrowed` says that the user chose the template, which then outranks a recorded prompt.
 */
export async function readTrace(
  trace: Trace,
  { tokenizer, template }: Checkpoint,
  borrowed: boolean,
): Promise<Reading> {
  const { generation, response = "" } = trace;
  const prompt = generation
    ? template.render(generation.user, generation.system)
    : template.render(userMessage(trace), trace.system);
  const encoded = async (remarks: string[]): Promise<Reading> => ({
    prompt,
    tokens: await tokenizer.encode(prompt + response, template.origin === null),
    remarks,
  });
  if (generation?.ids === undefined || generation.prompt === undefined) return encoded([]);

  const [spelt] = await tokenizer.decode([(await tokenizer.encode(prompt, template.origin === null)).ids]);
  if (borrowed && spelt !== generation.prompt) {
    return encoded([
      "--template gives another prompt than the recorded one, so the text was tokenized afresh",
    ]);
  }
  const tokens = await locateTokens(tokenizer, generation.ids, generation.prompt + response);
  if (!tokens)
    return encoded(["the recorded ids do not spell the text in this tokenizer, so it was tokenized afresh"]);
  const remarks =
    spelt === generation.prompt ? [] : ["the recorded prompt was used, which is not this checkpoint's own"];
  return { prompt: generation.prompt, tokens, remarks };
}
