"""Regenerates test/fixtures/vision: small random vision-language checkpoints, and what transformers computes.

Each is given the image files through its own processor. Run pictures.py first.
"""

import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
import transformers as tf
from pictures import FOLDER as PICTURES
from pictures import RECORDS
from PIL import Image
from safetensors.torch import save_file
from states import FIXTURES, GEMMA, LLAMA_LIKE, QWEN3_5, VOCABULARY, WITH_BOS, randomise, train_tokenizer
from states import save_states as save_text_states

REAL = "HuggingFaceTB/SmolVLM-256M-Instruct"


def template(image: str, start: str = "") -> str:
    """One that takes only lists of parts."""
    return (
        start
        + "{% for message in messages %}<|im_start|>{{ message.role }}\n{% for part in message.content %}"
        "{% if part.type == 'image' %}"
        + image
        + "{% else %}{{ part.text }}{% endif %}{% endfor %}<|im_end|>\n"
        "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
    )


@dataclass
class Case:
    model_type: str
    text: dict[str, Any]
    vision: dict[str, Any]
    config: dict[str, Any]
    # Special tokens, whose ids count from 4. The first is the image token.
    tokens: list[str]
    processor: Callable[[tf.PreTrainedTokenizerFast], tf.ProcessorMixin]
    # What stands for an image that is fed alone.
    alone: str
    tokenizer: str = "nfc"
    named_tokens: dict[str, str] = field(default_factory=dict)


TOWER = {"hidden_size": 16, "intermediate_size": 24, "patch_size": 4}
TILES = TOWER | {"num_hidden_layers": 2, "num_attention_heads": 2, "image_size": 16}
QWEN_TOWER = TOWER | {"depth": 3, "num_heads": 2, "out_hidden_size": 32, "num_position_embeddings": 36}
QWEN_IMAGE = "<|vision_start|><|image_pad|><|vision_end|>"
PINPOINTS = [[16, 32], [32, 16], [32, 32], [48, 16], [16, 48]]
SMOL_TOKENS = ["<image>", "<fake_token_around_image>", "<global-img>", "<end_of_utterance>"]


def qwen(model_type: str, text: dict[str, Any], vision: dict[str, Any], least: int, most: int) -> Case:
    images = tf.Qwen2VLImageProcessor(patch_size=4, size={"shortest_edge": least, "longest_edge": most})
    return Case(
        model_type,
        text,
        QWEN_TOWER | vision,
        {"image_token_id": 4, "vision_start_token_id": 5, "vision_end_token_id": 6, "video_token_id": 7},
        ["<|image_pad|>", "<|vision_start|>", "<|vision_end|>", "<|video_pad|>"],
        lambda tokenizer: tf.Qwen3VLProcessor(
            images, tokenizer, tf.Qwen3VLVideoProcessor(), template(QWEN_IMAGE)
        ),
        QWEN_IMAGE,
    )


def internvl(vision: dict[str, Any]) -> Case:
    images = tf.GotOcr2ImageProcessor(size={"height": 16, "width": 16})
    return Case(
        "internvl",
        LLAMA_LIKE | {"model_type": "qwen3", "head_dim": 16},
        TILES | vision,
        {"image_token_id": 4, "image_seq_length": 4},
        ["<IMG_CONTEXT>", "<img>", "</img>", "<video>"],
        lambda tokenizer: tf.InternVLProcessor(
            images, tokenizer, tf.InternVLVideoProcessor(), 4, template("<IMG_CONTEXT>\n")
        ),
        "<IMG_CONTEXT>",
        named_tokens={
            "context_image_token": "<IMG_CONTEXT>",
            "start_image_token": "<img>",
            "end_image_token": "</img>",
            "video_token": "<video>",
        },
    )


def llava_processor(tokenizer: tf.PreTrainedTokenizerFast) -> tf.ProcessorMixin:
    images = tf.LlavaNextImageProcessor(
        size={"shortest_edge": 16}, crop_size={"height": 16, "width": 16}, image_grid_pinpoints=PINPOINTS
    )
    return tf.LlavaNextProcessor(
        images, tokenizer, 4, "default", template("<image>\n"), num_additional_image_tokens=1
    )


def smol_processor(tokenizer: tf.PreTrainedTokenizerFast) -> tf.ProcessorMixin:
    images = tf.Idefics3ImageProcessor(size={"longest_edge": 40}, max_image_size={"longest_edge": 16})
    return tf.Idefics3Processor(images, tokenizer, 4, template("<image>", "{{ bos_token }}"))


MROPE = {"rope_theta": 500.0, "mrope_section": [4, 2, 2], "mrope_interleaved": True}
CASES = {
    # Of the two pictures, one is over the largest area here and one under the smallest in the next.
    "qwen3_vl": qwen(
        "qwen3_vl",
        LLAMA_LIKE | {"head_dim": 16, "rope_parameters": MROPE},
        {"deepstack_visual_indexes": [0, 1]},
        256,
        3000,
    ),
    "qwen3_5": qwen("qwen3_5", QWEN3_5, {}, 3000, 9000),
    "internvl": internvl({"attention_bias": True}),
    "internvl-large": internvl({"use_qk_norm": True, "norm_type": "rms_norm", "use_mean_pooling": False}),
    "llava_next": Case(
        "llava_next",
        LLAMA_LIKE | {"model_type": "mistral", "sliding_window": 40},
        TILES | {"model_type": "clip_vision_model", "num_hidden_layers": 3},
        {"image_token_index": 4, "image_grid_pinpoints": PINPOINTS},
        ["<image>"],
        llava_processor,
        "<image>",
        "pieces",
    ),
    "smolvlm": Case(
        "idefics3",
        LLAMA_LIKE | {"model_type": "llama"},
        TILES,
        {"image_token_id": 4, "scale_factor": 2},
        SMOL_TOKENS + [f"<row_{row}_col_{column}>" for row in (1, 2, 3) for column in (1, 2, 3)],
        smol_processor,
        "<image>",
        "bytes",
    ),
}


def save_checkpoint(folder: Path, case: Case) -> tf.ProcessorMixin:
    torch.manual_seed(0)
    text = case.text | {
        "vocab_size": VOCABULARY,
        "bos_token_id": 0,
        "eos_token_id": 1,
        "tie_word_embeddings": False,
    }
    config = tf.AutoConfig.for_model(
        case.model_type, text_config=text, vision_config=case.vision, tie_word_embeddings=False, **case.config
    )
    model = tf.AutoModelForImageTextToText.from_config(config)
    randomise(model)
    model.to(torch.bfloat16).save_pretrained(folder)
    tokenizer = tf.PreTrainedTokenizerFast(
        tokenizer_object=train_tokenizer(case.tokenizer, case.tokens),
        bos_token="<s>",
        eos_token="</s>",
        extra_special_tokens=case.named_tokens,
    )
    processor = case.processor(tokenizer)
    processor.save_pretrained(folder)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    return processor


def load(checkpoint: str | Path) -> tf.PreTrainedModel:
    return tf.AutoModelForImageTextToText.from_pretrained(checkpoint, dtype=torch.float32).eval()


def message_of(record: dict[str, Any]) -> tuple[list[dict[str, str]], list[Image.Image]]:
    """Images go where their placeholders are, or else first."""
    question, files = record["question"], record.get("images", [])
    pieces = re.split(
        r"<image(\d)>", question if "<image" in question or not files else "<image1>" + question
    )
    parts = [
        {"type": "image"} if index % 2 else {"type": "text", "text": piece}
        for index, piece in enumerate(pieces)
        if piece
    ]
    return parts, [Image.open(PICTURES / files[int(number) - 1]) for number in pieces[1::2]]


@torch.no_grad()
def states_of(model: tf.PreTrainedModel, inputs: tf.BatchFeature) -> torch.Tensor:
    return torch.stack(model(**inputs, output_hidden_states=True).hidden_states)[:, 0]


def save_states(
    model: tf.PreTrainedModel,
    processor: tf.ProcessorMixin,
    alone: str,
    path: Path,
    kept: int,
    traces: int = 3,
) -> None:
    """As in states.py, and the pooled states of the first block of code and of the first picture."""

    def inputs_of(text: str, images: list[Image.Image]) -> tf.BatchFeature:
        # As the processor's own apply_chat_template decides it.
        special = not text.startswith(processor.tokenizer.bos_token)
        return processor(
            text=[text], images=[images] if images else None, add_special_tokens=special, return_tensors="pt"
        )

    tensors, metadata = {}, {}
    for record in RECORDS[:traces]:
        parts, images = message_of(record)
        prompt = processor.apply_chat_template(
            [{"role": "user", "content": parts}], add_generation_prompt=True
        )
        inputs = inputs_of(prompt + record["response"], images)
        ids = inputs.input_ids[0].tolist()
        positions = torch.linspace(0, len(ids) - 1, kept).long().tolist()
        tensors[record["id"]] = states_of(model, inputs)[:, positions].contiguous()
        greedy = model.generate(**inputs_of(prompt, images), do_sample=False, max_new_tokens=48)[0].tolist()
        ended = greedy[-1] == processor.tokenizer.eos_token_id
        metadata[record["id"]] = {
            "ids": ids,
            "positions": positions,
            "greedy": greedy[:-1] if ended else greedy,
        }

    code = inputs_of("plot([0, 1], [2, 3])", [])
    tensors["code_pooled"] = states_of(model, code)[
        :, code.input_ids[0] != processor.tokenizer.bos_token_id
    ].mean(1)
    image = inputs_of(alone, [Image.open(PICTURES / "wide.png")])
    tensors["image_pooled"] = states_of(model, image)[
        :, image.input_ids[0] == model.config.image_token_id
    ].mean(1)
    save_file(tensors, path, {"traces": json.dumps(metadata)})


def save_gemma(folder: Path) -> None:
    """The multimodal Gemma 3, of which only the text is checked."""
    torch.manual_seed(0)
    rope = {
        "full_attention": {"rope_type": "linear", "factor": 8.0, "rope_theta": 5000.0},
        "sliding_attention": {"rope_type": "default", "rope_theta": 100.0},
    }
    text = GEMMA | {"vocab_size": VOCABULARY, "rope_parameters": rope}
    model = tf.AutoModelForImageTextToText.from_config(
        tf.Gemma3Config(text_config=text, vision_config=TILES, mm_tokens_per_image=4)
    )
    randomise(model)
    model.to(torch.bfloat16).save_pretrained(folder)
    tokenizer = tf.PreTrainedTokenizerFast(
        tokenizer_object=train_tokenizer("bytes"), bos_token="<s>", eos_token="</s>", chat_template=WITH_BOS
    )
    tokenizer.save_pretrained(folder)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    save_text_states(load(folder), tokenizer, folder / "expected.safetensors", kept=16)


def main() -> None:
    shutil.rmtree(FIXTURES / "vision", ignore_errors=True)
    for name, case in CASES.items():
        folder = FIXTURES / "vision" / name
        processor = save_checkpoint(folder, case)
        save_states(load(folder), processor, case.alone, folder / "expected.safetensors", kept=24)
    save_gemma(FIXTURES / "checkpoints" / "gemma3-multimodal")

    # Three tiles an image, where the checkpoint's own setting makes nine.
    processor = tf.AutoProcessor.from_pretrained(REAL)
    processor.image_processor.size = tf.image_utils.SizeDict(longest_edge=1024)
    save_states(
        load(REAL),
        processor,
        "<image>",
        FIXTURES / "real" / f"{REAL.split('/')[1]}.safetensors",
        kept=3,
        traces=2,
    )


if __name__ == "__main__":
    main()
