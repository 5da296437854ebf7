"""grpo.py FOLDER: runs TRL's GRPO against Stepscope's reward server."""

from job import CONFIG, JOB, START, Reporter, fail, read_examples  # isort: skip

from typing import Any

import torch
from datasets import Dataset
from stepscope_reward import RewardError, trl_reward
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast
from trl import import_utils

# This TRL takes transformers 5's answer (False, None) for true, and would import every optional package.
for name, value in list(vars(import_utils).items()):
    if name.endswith("_available") and isinstance(value, tuple):
        setattr(import_utils, name, value[0])

from trl import GRPOConfig, GRPOTrainer  # noqa: E402


def reward(completion_ids: list[list[int]], **columns: list[Any]) -> list[float]:
    return trl_reward(truncated=[ids[-1] != JOB["end_token"] for ids in completion_ids], **columns)


def build_trainer() -> GRPOTrainer:
    # From tokenizer.json as it stands: AutoTokenizer would rebuild some tokenizers with other rules.
    tokenizer = PreTrainedTokenizerFast.from_pretrained(START)
    tokenizer.eos_token = tokenizer.pad_token = tokenizer.convert_ids_to_tokens(JOB["end_token"])
    tokenizer.model_input_names = ["input_ids", "attention_mask"]
    tokenizer.clean_up_tokenization_spaces = False
    examples = read_examples()
    for example in examples:
        if tokenizer.encode(example["prompt"], add_special_tokens=False) != example["prompt_ids"]:
            fail(f"TRL would read the prompt of trace {example['trace']} as other tokens than generate does.")

    # Steps of 1e-6 would be rounded away in bfloat16 weights.
    model = AutoModelForCausalLM.from_pretrained(START, dtype=torch.float32)
    # This TRL writes to an attribute that transformers 5 dropped.
    model.warnings_issued = {}
    return GRPOTrainer(
        model=model,
        reward_funcs=reward,
        args=GRPOConfig(**CONFIG),
        train_dataset=Dataset.from_list(examples).select_columns(["prompt", "question", "options", "answer"]),
        processing_class=tokenizer,
        callbacks=[Reporter()],
    )


if __name__ == "__main__":
    try:
        build_trainer().train(resume_from_checkpoint=CONFIG.get("resume_from_checkpoint"))
    except RewardError as error:
        fail(str(error))
