"""Regenerates test/fixtures/checkpoints and test/fixtures/real: what transformers computes in float32.

Each family gets small checkpoints in which every tensor is random, norm weights and biases included, since
the ones and zeros of a fresh model would hide a tensor that is never applied.
"""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerFast,
)

FIXTURES = Path(__file__).parent.parent / "test" / "fixtures"
RECORDS = [json.loads(line) for line in (FIXTURES / "traces.jsonl").read_text("utf-8").splitlines()]
VOCABULARY = 400
REAL = ["HuggingFaceTB/SmolLM2-135M-Instruct", "openai-community/gpt2"]

CHAT_ML = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content | trim }}<|im_end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
WITH_BOS = "{{ bos_token }}{% for message in messages %}[INST] {{ message['content'] }} [/INST]{% endfor %}"

LLAMA_LIKE = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 1024,
    "tie_word_embeddings": True,
}
GEMMA = LLAMA_LIKE | {
    "head_dim": 16,
    "query_pre_attn_scalar": 24,
    "sliding_window": 20,
    "layer_types": ["sliding_attention", "full_attention", "sliding_attention"],
}
QWEN3_5 = LLAMA_LIKE | {
    "head_dim": 32,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "layer_types": ["linear_attention", "linear_attention", "full_attention"],
    "linear_key_head_dim": 8,
    "linear_value_head_dim": 12,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 4,
    "rope_parameters": {"rope_theta": 500.0, "partial_rotary_factor": 0.5, "mrope_section": [4, 2, 2]},
}
GPT2 = {"n_embd": 32, "n_layer": 3, "n_head": 2, "n_inner": 48}


@dataclass
class Case:
    model_type: str
    config: dict[str, Any]
    dtype: torch.dtype = torch.bfloat16
    tokenizer: str = "bytes"
    template: str | None = None
    shard_size: str = "1GB"
    # Replaces rope_parameters, as transformers 4 wrote config.json.
    old_rope: dict[str, Any] = field(default_factory=dict)


LLAMA3_ROPE = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
YARN = {"rope_type": "yarn", "rope_theta": 1000.0, "factor": 4.0, "original_max_position_embeddings": 256}

CASES = {
    "llama": Case("llama", LLAMA_LIKE | {"rms_norm_eps": 1e-2}, template=CHAT_ML),
    "llama3": Case(
        "llama",
        LLAMA_LIKE | {"head_dim": 16, "attention_bias": True, "mlp_bias": True, "tie_word_embeddings": False},
        template=WITH_BOS,
        shard_size="40KB",
        old_rope={"rope_theta": 500.0, "rope_scaling": LLAMA3_ROPE},
    ),
    # A head size of 6 is one that the fused kernel does not take.
    "llama-linear": Case(
        "llama",
        LLAMA_LIKE | {"head_dim": 6, "hidden_act": "gelu"},
        old_rope={"rope_theta": 10000.0, "rope_scaling": {"type": "linear", "factor": 3.0}},
    ),
    "mistral": Case("mistral", LLAMA_LIKE | {"sliding_window": 17}, torch.float16, "pieces", WITH_BOS),
    "qwen2": Case(
        "qwen2",
        LLAMA_LIKE | {"use_sliding_window": True, "sliding_window": 24, "max_window_layers": 2},
        tokenizer="nfc",
        template=CHAT_ML,
    ),
    "qwen3": Case(
        "qwen3", LLAMA_LIKE | {"head_dim": 16, "rope_parameters": YARN}, tokenizer="nfc", template=CHAT_ML
    ),
    "gemma3": Case(
        "gemma3_text",
        GEMMA,
        template=WITH_BOS,
        old_rope={
            "rope_theta": 5000.0,
            "rope_local_base_freq": 100.0,
            "rope_scaling": {"rope_type": "linear", "factor": 8.0},
        },
    ),
    "qwen3_5-text": Case("qwen3_5_text", QWEN3_5, tokenizer="nfc", template=CHAT_ML),
    "gpt2": Case("gpt2", GPT2 | {"n_positions": 512, "scale_attn_by_inverse_layer_idx": True}, torch.float32),
}


def train_tokenizer(kind: str, more: Sequence[str] = ()) -> Tokenizer:
    """`bytes` is like Llama 3's, `nfc` like Qwen's, and `pieces` like Mistral's."""
    special = ["<s>", "</s>", "<|im_start|>", "<|im_end|>", *more]
    texts = [record["question"] + record["response"] for record in RECORDS]
    if kind == "pieces":
        tokenizer = Tokenizer(models.BPE(byte_fallback=True))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
        fallback = [f"<0x{byte:02X}>" for byte in range(256)]
        trainer = trainers.BpeTrainer(
            vocab_size=VOCABULARY, special_tokens=special + fallback, show_progress=False
        )
        tokenizer.train_from_iterator([text.encode("ascii", "ignore").decode() for text in texts], trainer)
        state = json.loads(tokenizer.to_str())
        state["added_tokens"] = state["added_tokens"][: len(special)]
        tokenizer = Tokenizer.from_str(json.dumps(state))
        tokenizer.decoder = decoders.Sequence(
            [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
        )
    else:
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(
            vocab_size=VOCABULARY, special_tokens=special, initial_alphabet=alphabet, show_progress=False
        )
        tokenizer.train_from_iterator(texts, trainer)
    if kind == "nfc":
        tokenizer.normalizer = normalizers.NFC()
    else:
        bos = processors.TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 0)])
        tokenizer.post_processor = processors.Sequence(
            [processors.ByteLevel(trim_offsets=kind == "bytes"), bos]
        )
    return tokenizer


def randomise(model: torch.nn.Module) -> None:
    for name, parameter in model.named_parameters():
        is_scale = parameter.dim() == 1 and name.endswith("weight")
        torch.nn.init.normal_(parameter, mean=float(is_scale), std=0.2)


def save_checkpoint(folder: Path, case: Case) -> None:
    torch.manual_seed(0)
    config = AutoConfig.for_model(
        case.model_type, vocab_size=VOCABULARY, bos_token_id=0, eos_token_id=1, **case.config
    )
    model = AutoModelForCausalLM.from_config(config)
    randomise(model)
    model.to(case.dtype).save_pretrained(folder, max_shard_size=case.shard_size)
    (folder / "generation_config.json").unlink()
    if case.old_rope:
        saved = json.loads((folder / "config.json").read_text())
        del saved["rope_parameters"]
        (folder / "config.json").write_text(json.dumps(saved | case.old_rope, indent=2))

    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=train_tokenizer(case.tokenizer),
        bos_token="<s>",
        eos_token="</s>",
        chat_template=case.template,
    )
    tokenizer.save_pretrained(folder)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)


def greedy(model: PreTrainedModel, tokenizer: PreTrainedTokenizerFast, prompt: str) -> list[int]:
    """The prompt's ids and up to 48 more, without the end token."""
    ids = tokenizer(prompt, add_special_tokens=not tokenizer.chat_template).input_ids
    # Without a mask, one is guessed from the padding token, which here may be BOS.
    inputs = {"input_ids": torch.tensor([ids]), "attention_mask": torch.ones(1, len(ids), dtype=torch.long)}
    output = model.generate(**inputs, do_sample=False, max_new_tokens=48)[0].tolist()
    return output[:-1] if output[-1] == tokenizer.eos_token_id else output


def save_states(model: PreTrainedModel, tokenizer: PreTrainedTokenizerFast, path: Path, kept: int) -> None:
    """For each record: all token ids, `kept` evenly spread positions, and [layers, positions, hidden]."""
    tensors, metadata = {}, {}
    for record in RECORDS:
        if tokenizer.chat_template:
            messages = [{"role": "user", "content": record["question"]}]
            prompt = tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
        else:
            prompt = record["question"] + "\n\n"
        ids = tokenizer(prompt + record["response"], add_special_tokens=not tokenizer.chat_template).input_ids
        positions = torch.linspace(0, len(ids) - 1, kept).long().tolist()
        with torch.no_grad():
            states = model(torch.tensor([ids]), output_hidden_states=True).hidden_states
        tensors[record["id"]] = torch.stack(states)[:, 0, positions].contiguous()
        metadata[record["id"]] = {
            "ids": ids,
            "positions": positions,
            "greedy": greedy(model, tokenizer, prompt),
        }
    path.parent.mkdir(exist_ok=True)
    save_file(tensors, path, {"traces": json.dumps(metadata)})


def load(checkpoint: str | Path) -> PreTrainedModel:
    return AutoModelForCausalLM.from_pretrained(checkpoint, dtype=torch.float32).eval()


def main() -> None:
    for name, case in CASES.items():
        folder = FIXTURES / "checkpoints" / name
        shutil.rmtree(folder, ignore_errors=True)
        save_checkpoint(folder, case)
        # AutoTokenizer would swap in the family's own pre-tokenizer, whatever tokenizer.json says.
        tokenizer = PreTrainedTokenizerFast.from_pretrained(folder)
        save_states(load(folder), tokenizer, folder / "expected.safetensors", kept=16)
    for name in REAL:
        path = FIXTURES / "real" / f"{name.split('/')[1]}.safetensors"
        save_states(load(name), AutoTokenizer.from_pretrained(name), path, kept=2)


if __name__ == "__main__":
    main()
