"""export_peer.py MODEL FOLDER...: prints the batches that each trainer's own loading makes of an export."""

import json
import sys
from functools import partial
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[2] / "python/trainers"))

import trl_fixes  # noqa: F401  # isort: skip

import transformers
from datasets import load_dataset
from llamafactory.data import SFTDataCollatorWith4DAttentionMask, get_dataset, get_template_and_fix_tokenizer
from llamafactory.hparams import get_train_args
from llamafactory.model import load_tokenizer
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer


def described(batch: dict[str, Any], tokenizer: transformers.PreTrainedTokenizerBase) -> dict[str, Any]:
    ids, labels = batch["input_ids"][0], batch["labels"][0]
    return {
        "prompt": tokenizer.decode(ids[(labels == -100) & (batch["attention_mask"][0] > 0)]),
        "taught": tokenizer.decode(labels[labels != -100]),
        "images": len(batch.get("image_grid_thw", [])),
    }


def read(path: str, folder: str) -> dict[str, Any]:
    config = transformers.AutoConfig.from_pretrained(path)
    model = getattr(transformers, config.architectures[0]).from_pretrained(path)
    sees = hasattr(config, "vision_config")
    usual = {"output_dir": f"{folder}/run", "use_cpu": True, "bf16": False, "report_to": "none"}

    chosen = {"model_name_or_path": path, "dataset": "stepscope", "dataset_dir": folder, "do_train": True}
    template_name = "qwen3_vl_nothink" if sees else "chatml"
    model_args, data_args, arguments, *_ = get_train_args(usual | chosen | {"template": template_name})
    reading = load_tokenizer(model_args)
    tokenizer = reading["tokenizer"]
    template = get_template_and_fix_tokenizer(tokenizer, data_args)
    rows = get_dataset(template, model_args, data_args, arguments, "sft", **reading)["train_dataset"]
    collate = SFTDataCollatorWith4DAttentionMask(template=template, model=model, **reading)
    found = {"llamafactory": [described(collate([row]), tokenizer) for row in rows]}

    def table(name: str) -> object:
        return load_dataset("parquet", data_files=f"{folder}/{name}.parquet", split="train")

    processor = transformers.AutoProcessor.from_pretrained(path, pad_token="</s>")
    if not sees:
        # The default of transformers 4, without which this TRL counts a dict's keys as the prompt's tokens.
        processor.apply_chat_template = partial(processor.apply_chat_template, return_dict=False)
    sft = SFTTrainer(model, SFTConfig(**usual), train_dataset=table("sft"), processing_class=processor)
    found["trl"] = [described(sft.data_collator([row]), tokenizer) for row in sft.train_dataset]

    found["grpo"] = []

    def reward(question: list[str], answer: list[str], **_: object) -> list[float]:
        found["grpo"].append([question[0], answer[0]])
        return [0.0] * len(question)

    model.warnings_issued = {}
    settings = GRPOConfig(**usual, num_generations=2, max_completion_length=1, max_prompt_length=None)
    grpo = GRPOTrainer(model, reward, settings, train_dataset=table("grpo"), processing_class=processor)
    for row in grpo.train_dataset.to_iterable_dataset():
        batch = grpo._generate_and_score_completions([row, row])
        found["grpo"][-1].append(tokenizer.decode(batch["prompt_ids"][0]))
    return found


print(json.dumps([read(*pair) for pair in zip(sys.argv[1::2], sys.argv[2::2], strict=True)]))
