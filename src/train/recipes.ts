/** What a recipe sets, of which the command's options can change each number. docs/training.md says which are the papers'. */
export interface Recipe {
  method: "full" | "lora" | "grpo";
  learningRate: number;
  epochs: number;
  /** Traces, or for GRPO problems, in one optimiser step over all devices. */
  batchSize: number;
  /** The most sequences on one device at once. */
  microBatch: number;
  /** The most tokens of prompt and response. */
  maxLength: number;
  lora?: { rank: number; alpha: number; plusRatio?: number };
}

/** GeoMathCode's batch is 8 on each of 8 GPUs. */
const GEOMATHCODE = { epochs: 2, batchSize: 64, maxLength: 100_000 };

export const RECIPE_NAMES = [
  "geomathcode-full",
  "geomathcode-lora",
  "self-dual-lora",
  "self-dual-grpo",
] as const;

export const RECIPES: Record<(typeof RECIPE_NAMES)[number], Recipe> = {
  "geomathcode-full": { ...GEOMATHCODE, method: "full", learningRate: 1e-5, microBatch: 1 },
  "geomathcode-lora": {
    ...GEOMATHCODE,
    method: "lora",
    learningRate: 1e-4,
    microBatch: 4,
    lora: { rank: 8, alpha: 16, plusRatio: 16 },
  },
  "self-dual-lora": {
    method: "lora",
    learningRate: 5e-5,
    epochs: 3,
    batchSize: 32,
    microBatch: 1,
    maxLength: 16_384,
    lora: { rank: 32, alpha: 64 },
  },
  "self-dual-grpo": {
    method: "grpo",
    learningRate: 1e-6,
    epochs: 3,
    batchSize: 64,
    microBatch: 1,
    maxLength: 16_384,
  },
};

/** Standard GRPO, for TRL and verl alike. */
export const GRPO = { groupSize: 6, maxTokens: 4096, clip: 0.2, klWeight: 0.001, temperature: 1 };
