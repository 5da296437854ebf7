import { z } from "zod";

const GEOMATHCODE_METHODS = ["interleaved", "text-only"] as const;
export const TWO_PATH_METHODS = ["automatic", "self-dual-auto", "double-cot", "self-dual"] as const;
export const METHODS = [
  ...GEOMATHCODE_METHODS,
  "cot",
  "reflexion",
  "pal",
  "tir",
  "critic",
  ...TWO_PATH_METHODS,
] as const;
export type Method = (typeof METHODS)[number];

export function isAmong(method: string | null | undefined, methods: readonly Method[]): boolean {
  return methods.some((each) => each === method);
}

/** Whether a response is one free-form answer, and so none of Self-Dual's methods. */
export function isFreeForm(method: Method | null | undefined): boolean {
  return !method || isAmong(method, GEOMATHCODE_METHODS);
}

/** From a local model: the prompt as it was read, and the ids of prompt and answer. */
const tokens = {
  prompt: z.string().optional(),
  ids: z
    .array(
      z
        .int()
        .nonnegative()
        .max(2 ** 31),
    )
    .min(1)
    .optional(),
};

/** One call to a model. Its token counts are null where a server gave none. */
export const callSchema = z.object({
  /** A digest of all that decides the reply. */
  key: z.string(),
  purpose: z.string(),
  user: z.string(),
  seed: z.int().optional(),
  /** With the beginning that the model was given. */
  text: z.string(),
  truncated: z.boolean(),
  prompt_tokens: z.int().nullable(),
  completion_tokens: z.int().nullable(),
  /** What an endpoint returned apart from the answer. */
  reasoning: z.string().optional(),
  ...tokens,
});

export type Call = z.output<typeof callSchema>;

/** Summed over calls; null if any lacks its count. */
export function tokenCounts(calls: readonly Call[]): Pick<Call, "prompt_tokens" | "completion_tokens"> {
  const total = (counts: (number | null)[]): number | null =>
    counts.reduce((sum, count) => (sum === null || count === null ? null : sum + count), 0);
  return {
    prompt_tokens: total(calls.map((call) => call.prompt_tokens)),
    completion_tokens: total(calls.map((call) => call.completion_tokens)),
  };
}

/** What the interpreter made of one program, while a method ran. */
export const programRunSchema = z.object({
  /** A digest of the program, those before it and the limits. */
  key: z.string(),
  /** The `digestOf` the program alone. */
  source: z.string(),
  ok: z.boolean(),
  stdout: z.string(),
  value: z.string().nullable(),
  error: z.string().nullable(),
});

export type ProgramRun = z.output<typeof programRunSchema>;

/** What `generate` records of how a response came about. */
export const generationSchema = z.object({
  system: z.string().optional(),
  user: z.string(),
  /** How many of the record's images the model was shown. `user` then keeps their placeholders. */
  images: z.int().nonnegative().optional(),
  ...tokens,
  /** The control flow, whatever the prompt. */
  method: z.enum(METHODS).optional(),
  /** For a method that can run code, whether it did. */
  tool: z.boolean().optional(),
  calls: z.array(callSchema).optional(),
  runs: z.array(programRunSchema).optional(),
  /** The solution that `automatic` chose; null where it named neither. */
  choice: z.enum(["cot", "pal"]).nullish(),
});

export type Generation = z.output<typeof generationSchema>;
