import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { LAYOUTS } from "../dataset/layouts.js";
import { InputError } from "../errors.js";
import { digestOf } from "../formats/digest.js";
import { writeOutputs } from "../formats/writing.js";
import { shellWord } from "../machine/shell.js";
import type { Progress } from "../progress.js";
import { isObject } from "../traces/row.js";
import { type Config, configText, withUserKeys } from "./configs.js";
import { trainerFile } from "./environment.js";
import { claimFolder, writeInputs } from "./inputs.js";
import type { Plan } from "./plan.js";
import type { GRPO } from "./recipes.js";
import { FILES } from "./run-folder.js";

const [CONFIG, SHIM] = ["verl.yaml", "stepscope_reward.py"];
const [PARQUET] = LAYOUTS.verl;

/** Writes all that verl needs on a cluster, and returns the path of its config. */
export async function writeVerlRun(plan: Plan, grpo: typeof GRPO, progress: Progress): Promise<string> {
  const { folder } = plan;
  const config = verlConfig(plan, grpo);
  await claimFolder(plan, [CONFIG, SHIM, PARQUET.name]);
  await writeInputs(plan, false, progress);
  const files = {
    [PARQUET.name]: PARQUET.content(plan.examples),
    [SHIM]: await readFile(trainerFile(SHIM)),
    [CONFIG]: configText(config),
  };
  await writeOutputs(folder, files, "train");
  progress.note(
    "Nothing was launched. On one node, run the following; docs/training.md says what several need.\n" +
      `  stepscope reward --judge JUDGE -- python ${shellWord(join(folder, SHIM))} --config-path ${shellWord(folder)} --config-name verl`,
  );
  return join(folder, CONFIG);
}

/** Changes to verl 0.10's ppo_trainer.yaml. */
function verlConfig(
  { folder, tuning, examples, steps, saveEvery, fingerprint }: Plan,
  grpo: typeof GRPO,
): Config {
  const { batchSize, learningRate, seed } = tuning;
  const longest = examples.reduce((most, { promptIds }) => Math.max(most, promptIds.length), 0);
  const fixed = {
    defaults: ["ppo_trainer", "_self_"],
    "hydra.searchpath": ["pkg://verl.trainer.config"],
    ...under("data", {
      train_files: join(folder, PARQUET.name),
      train_batch_size: batchSize,
      max_response_length: grpo.maxTokens,
      truncation: "error",
      filter_overlong_prompts: false,
      seed,
    }),
    ...under("algorithm", { adv_estimator: "grpo", norm_adv_by_std_in_grpo: true, use_kl_in_reward: false }),
    ...under("actor_rollout_ref", {
      "model.path": join(folder, FILES.start),
      "actor.optim.lr": learningRate,
      // One update for each batch, and the mean of each answer's mean, where verl's default is that of all tokens.
      "actor.ppo_mini_batch_size": batchSize,
      "actor.loss_agg_mode": "seq-mean-token-mean",
      "rollout.n": grpo.groupSize,
    }),
    ...under("reward.custom_reward_function", { path: join(folder, SHIM), name: "compute_score" }),
    ...under("trainer", {
      total_training_steps: steps,
      total_epochs: Math.ceil(steps / Math.floor(examples.length / batchSize)),
      save_freq: saveEvery,
      // verl resumes from whatever it finds here, so each set of settings has a folder of its own.
      default_local_dir: join(folder, `verl-${digestOf(fingerprint).slice(0, 8)}`),
    }),
  };
  const usual = {
    // verl wants a validation file even where it never validates.
    "data.val_files": join(folder, PARQUET.name),
    "data.max_prompt_length": longest,
    ...under("actor_rollout_ref.actor", {
      use_kl_loss: true,
      kl_loss_coef: grpo.klWeight,
      kl_loss_type: "low_var_kl",
      clip_ratio: grpo.clip,
      clip_ratio_low: grpo.clip,
      clip_ratio_high: grpo.clip,
      "optim.weight_decay": 0,
      ppo_max_token_len_per_gpu: Math.max(16_384, longest + grpo.maxTokens),
      "checkpoint.save_contents": ["model", "optimizer", "extra", "hf_model"],
    }),
    ...under("actor_rollout_ref.rollout", { name: "vllm", temperature: grpo.temperature, seed }),
    ...under("trainer", {
      logger: ["console"],
      val_before_train: false,
      project_name: "stepscope",
      experiment_name: tuning.recipe,
    }),
    ...under("ray_kwargs.ray_init.runtime_env.env_vars", {
      RAY_USAGE_STATS_ENABLED: "0",
      VLLM_NO_USAGE_STATS: "1",
      HF_HUB_DISABLE_TELEMETRY: "1",
    }),
  };
  return nested(withUserKeys(fixed, usual, dotted(tuning.set)));
}

function under(prefix: string, keys: Config): Config {
  return Object.fromEntries(Object.entries(keys).map(([key, value]) => [`${prefix}.${key}`, value]));
}

/** `{ a: { b: 1 } }` as `{ "a.b": 1 }`. Hydra's `+` for a new key means nothing in a file. */
function dotted(config: Config): Config {
  return Object.fromEntries(
    Object.entries(config).flatMap(([written, value]) => {
      const key = written.replace(/^\++/, "");
      const isBranch = isObject(value) && Object.keys(value).length > 0;
      return Object.entries(isBranch ? under(key, dotted(value)) : { [key]: value });
    }),
  );
}

/** `{ "a.b": 1 }` as `{ a: { b: 1 } }`. */
function nested(paths: Config): Config {
  const root = new Map<string, Config>();
  const leaves: Config = {};
  for (const [path, value] of Object.entries(paths)) {
    const [first, ...rest] = path.split(".");
    if (rest.length === 0) leaves[first] = value;
    else root.set(first, { ...root.get(first), [rest.join(".")]: value });
  }
  const clash = Object.keys(leaves).find((key) => root.has(key));
  if (clash !== undefined)
    throw new InputError(
      `--set would give ${clash} both a value and keys of its own. Name one key in full, as in trainer.nnodes=2.`,
    );
  return { ...leaves, ...Object.fromEntries([...root].map(([key, inner]) => [key, nested(inner)])) };
}
