"""grpo.py FOLDER: runs TRL's GRPO against Stepscope's reward server."""

from job import CONFIG, JOB, START, Reporter, fail, read_examples  # isort: skip
from trl_fixes import EpochOrder  # isort: skip

import torch
from datasets import Dataset
from stepscope_reward import RewardError, trl_reward
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast
from trl import GRPOConfig, GRPOTrainer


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
        reward_funcs=trl_reward,
        args=GRPOConfig(**CONFIG),
        train_dataset=Dataset.from_list(examples).remove_columns(["trace", "prompt_ids"]),
        processing_class=tokenizer,
        callbacks=[Reporter(), EpochOrder()],
    )


if __name__ == "__main__":
    try:
        build_trainer().train(resume_from_checkpoint=CONFIG.get("resume_from_checkpoint"))
    except RewardError as error:
        fail(str(error))
