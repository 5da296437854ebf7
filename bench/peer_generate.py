"""Greedy decoding with transformers' `generate` in float32, with all prompts in one left-padded batch.

Usage: peer_generate.py MODEL TRACES. It takes the prompts from what Stepscope generated. Prints its timings,
and how many answers have the same tokens, as JSON.
"""

import json
import sys
import time
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, PreTrainedTokenizerFast


def main(name: str, traces: Path) -> None:
    with traces.open(encoding="utf-8") as file:
        ours = [json.loads(line)["generation"] for line in file]
    tokenizer = PreTrainedTokenizerFast.from_pretrained(name, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).eval()

    loaded = time.time()
    chats = [[{"role": "user", "content": generation["user"]}] for generation in ours]
    batch = tokenizer.apply_chat_template(
        chats, add_generation_prompt=True, padding=True, return_tensors="pt"
    )
    with torch.inference_mode():
        output = model.generate(**batch, do_sample=False, max_new_tokens=ours[0]["max_tokens"])
    finished = time.time()

    ends = (tokenizer.eos_token_id, tokenizer.pad_token_id)
    theirs = [
        [token for token in row if token not in ends]
        for row in output[:, batch.input_ids.shape[1] :].tolist()
    ]
    same = sum(own["ids"][own["prompt_tokens"] :] == row for own, row in zip(ours, theirs, strict=True))
    print(
        json.dumps(
            {"finished": finished, "loop": finished - loaded, "same": same, "tokens": sum(map(len, theirs))}
        )
    )


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
