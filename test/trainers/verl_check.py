"""verl_check.py FOLDER: reads a run's config, Parquet and reward with verl's own loaders."""

import asyncio
import json
import sys
from pathlib import Path

import numpy
import torch
from hydra import compose, initialize_config_dir
from verl import DataProto
from verl.trainer.ppo.reward import load_reward_manager
from verl.trainer.ppo.utils import need_critic, need_reference_policy
from verl.utils import hf_tokenizer
from verl.utils.config import omega_conf_to_dataclass, validate_config
from verl.utils.dataset.rl_dataset import RLHFDataset

folder = Path(sys.argv[1])
with initialize_config_dir(str(folder), version_base=None):
    config = compose("verl")
validate_config(config, use_reference_policy=need_reference_policy(config), use_critic=need_critic(config))
actor = omega_conf_to_dataclass(config.actor_rollout_ref.actor)
rollout = omega_conf_to_dataclass(config.actor_rollout_ref.rollout)

tokenizer = hf_tokenizer(config.actor_rollout_ref.model.path)
dataset = RLHFDataset(config.data.train_files, tokenizer, config.data)
rows = [dataset[index] for index in range(len(dataset))]
examples = [json.loads(line) for line in (folder / "examples.jsonl").read_text().splitlines()]
prompts = [
    tokenizer.apply_chat_template(row["raw_prompt"], add_generation_prompt=True)["input_ids"] for row in rows
]
assert max(map(len, prompts)) <= config.data.max_prompt_length


async def reward_for(answer: str) -> float:
    text = (
        f"Reasoning:\nThe answer is 1.\n\nProgram:\n```python\nprint(1)\n```\n\nReview:\n\\boxed{{{answer}}}"
    )
    ids = torch.tensor([tokenizer.encode(text)])
    columns = {key: numpy.array([rows[0][key]]) for key in ("data_source", "reward_model", "extra_info")}
    data = DataProto.from_dict({"responses": ids, "attention_mask": torch.ones_like(ids)}, columns)
    return (await load_reward_manager(config, tokenizer).run_single(data))["reward_score"]


async def rewards() -> list[float]:
    return [await reward_for(answer) for answer in (rows[0]["reward_model"]["ground_truth"], "12345")]


found = {
    "grpo": [
        config.algorithm.adv_estimator,
        actor.loss_agg_mode,
        rollout.n,
        actor.ppo_mini_batch_size,
        actor.optim.lr,
        config.trainer.total_epochs,
    ],
    "reference": need_reference_policy(config),
    "critic": need_critic(config),
    "problems": len(rows),
    "same_ids": sum(ids == example["prompt_ids"] for ids, example in zip(prompts, examples, strict=True)),
    "rewards": asyncio.run(rewards()),
}
print(json.dumps(found))
