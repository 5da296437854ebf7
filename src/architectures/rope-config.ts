import { z } from "zod";
import { NOT_IMPLEMENTED } from "../checkpoint/config.js";
import { type Rope, ropeFrequencies } from "../graph/rope.js";

const positive = z.number().positive();
const wholeHead = z.literal(1, NOT_IMPLEMENTED).nullish();
const absent = z.null(NOT_IMPLEMENTED).optional();

const kind = z.enum(["default", "linear", "llama3", "yarn"], `${NOT_IMPLEMENTED} kind of rope`);

const parameterFields = z.object({
  rope_type: kind.optional(),
  type: kind.optional(),
  rope_theta: positive.optional(),
  factor: positive.optional(),
  original_max_position_embeddings: positive.optional(),
  low_freq_factor: positive.optional(),
  high_freq_factor: positive.optional(),
  attention_factor: positive.nullish(),
  beta_fast: positive.nullish(),
  beta_slow: positive.nullish(),
  truncate: z.boolean().optional(),
});

type Parameters = z.output<typeof parameterFields>;

const NEEDS = {
  default: [],
  linear: ["factor"],
  yarn: ["factor"],
  llama3: ["factor", "low_freq_factor", "high_freq_factor"],
};

function checkNeeds(rope: Parameters, context: z.RefinementCtx): void {
  const type = rope.rope_type ?? rope.type ?? "default";
  for (const key of NEEDS[type].filter((name) => !(name in rope))) {
    context.addIssue({ code: "custom", message: `${type} rope needs ${key}` });
  }
}

export const ropeParameters: z.ZodType<Parameters> = parameterFields
  .extend({ partial_rotary_factor: wholeHead })
  .catchall(absent)
  .superRefine(checkNeeds);

/** transformers 4 writes `rope_theta` and `rope_scaling`; version 5 writes `rope_parameters`. */
export const ropeFields = z.object({
  rope_theta: positive.default(10_000),
  rope_scaling: ropeParameters.nullish(),
  rope_parameters: ropeParameters.nullish(),
  original_max_position_embeddings: positive.optional(),
  partial_rotary_factor: wholeHead,
  rope_interleaved: z.literal(false, NOT_IMPLEMENTED).optional(),
});

type RopeConfig = Omit<z.output<typeof ropeFields>, "partial_rotary_factor"> & {
  max_position_embeddings: number;
};

function inForce<Own extends object>(config: {
  rope_scaling?: Own | null;
  rope_parameters?: Own | null;
}): Partial<Own> {
  return config.rope_scaling && Object.keys(config.rope_scaling).length > 0
    ? config.rope_scaling
    : (config.rope_parameters ?? {});
}

const share = positive.max(1).nullish();
const multimodalParameters = parameterFields
  .extend({
    mrope_section: z.array(z.int().nonnegative()).length(3).optional(),
    mrope_interleaved: z.literal(true, NOT_IMPLEMENTED).optional(),
    partial_rotary_factor: share,
  })
  .catchall(absent)
  .superRefine(checkNeeds) as z.ZodType<
  Parameters & { mrope_section?: number[]; partial_rotary_factor?: number | null }
>;

/** In place of those of `ropeFields`, for Qwen's models that place an image's tokens by row and column. */
export const multimodalRopeFields = z.object({
  rope_scaling: multimodalParameters.nullish(),
  rope_parameters: multimodalParameters.nullish(),
  partial_rotary_factor: share,
});

/** Pairs take time, row and column in turn, until a section has its count. `defaults` are the family's. */
export function readMultimodalRope(
  config: RopeConfig & z.output<typeof multimodalRopeFields>,
  headSize: number,
  defaults: { sections: number[]; rotated: number },
): Rope & { context: number } {
  const { mrope_section: sections = defaults.sections, partial_rotary_factor: rotated } = inForce(config);
  const rope = readRope(
    config,
    Math.trunc(headSize * (rotated ?? config.partial_rotary_factor ?? defaults.rotated)),
  );
  return {
    ...rope,
    axes: Array.from(rope.frequencies, (_, pair) => (pair < 3 * sections[pair % 3] ? pair % 3 : 0)),
  };
}

/** The rotation that a config describes, and the number of tokens that it reaches. */
export function readRope(config: RopeConfig, headSize: number): Rope & { context: number } {
  const rope = inForce(config);
  const theta = rope.rope_theta ?? config.rope_theta;
  const factor = rope.factor ?? 1;
  const context = config.max_position_embeddings;
  const trained = config.original_max_position_embeddings ?? rope.original_max_position_embeddings ?? context;

  const base = ropeFrequencies(theta, headSize);
  /** Slows each frequency by `factor`, but for the share that `kept` gives, clamped to [0, 1]. */
  const blend = (kept: (frequency: number, pair: number) => number): Float32Array =>
    base.map((frequency, pair) => {
      const share = Math.min(Math.max(kept(frequency, pair), 0), 1);
      return share * frequency + ((1 - share) * frequency) / factor;
    });

  switch (rope.rope_type ?? rope.type ?? "default") {
    case "default":
      return { frequencies: base, amplitude: 1, context };
    case "linear":
      return { frequencies: blend(() => 0), amplitude: 1, context };
    case "llama3": {
      const { low_freq_factor: low = NaN, high_freq_factor: high = NaN } = rope;
      const turns = (frequency: number): number => (trained * frequency) / (2 * Math.PI);
      return {
        frequencies: blend((frequency) => (turns(frequency) - low) / (high - low)),
        amplitude: 1,
        context,
      };
    }
    case "yarn": {
      // Peng et al. (2023): pairs that turn many times within the trained context keep their frequency.
      const pairWith = (turns: number): number =>
        (headSize * Math.log(trained / (turns * 2 * Math.PI))) / (2 * Math.log(theta));
      const [fast, slow] = [pairWith(rope.beta_fast ?? 32), pairWith(rope.beta_slow ?? 1)];
      const truncate = rope.truncate ?? true;
      const low = Math.max(truncate ? Math.floor(fast) : fast, 0);
      const high = Math.min(truncate ? Math.ceil(slow) : slow, headSize - 1);
      return {
        frequencies: blend((_, pair) => 1 - (pair - low) / (high === low ? 0.001 : high - low)),
        amplitude: rope.attention_factor ?? 1 + 0.1 * Math.log(Math.max(factor, 1)),
        context: Math.max(context, Math.floor(trained * factor)),
      };
    }
  }
}
