"""sft.py FOLDER: runs LLaMA-Factory on Stepscope's token ids, so that no template of its own applies."""

from job import CONFIG, FOLDER, JOB, Reporter, read_examples  # isort: skip

import os
from typing import Any

from datasets import Dataset
from llamafactory.data.template import TEMPLATES
from llamafactory.extras.constants import IGNORE_INDEX
from llamafactory.train.tuner import run_exp


def row_of(example: dict[str, Any]) -> dict[str, Any]:
    ids = example["prompt_ids"] + example["response_ids"]
    return {
        "input_ids": ids,
        "attention_mask": [1] * len(ids),
        "labels": [IGNORE_INDEX] * len(example["prompt_ids"]) + example["response_ids"],
        "images": [str(FOLDER / image) for image in example["images"]],
    }


# Of the family's template, only the part that turns images into tensors is used.
if JOB.get("image_template"):
    TEMPLATES[CONFIG["template"]].mm_plugin = TEMPLATES[JOB["image_template"]].mm_plugin

# Each process has a copy, since they cannot wait for one another before the trainer has started.
tokenized = os.path.join(CONFIG["tokenized_path"], os.environ.get("RANK", "0"))
Dataset.from_list([row_of(example) for example in read_examples()]).save_to_disk(tokenized)
run_exp(CONFIG | {"tokenized_path": tokenized}, callbacks=[Reporter()])
