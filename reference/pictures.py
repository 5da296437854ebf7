"""Regenerates test/fixtures/pictures: drawings, as Pillow reads and torchvision resizes them."""

import json
import shutil

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageOps
from states import FIXTURES
from torchvision.transforms.v2.functional import resize

FOLDER = FIXTURES / "pictures"
CODE = "Step 1: Draw it.\n```python\nplot([0, 1], [2, 3])\n```\nStep 2: So ∠C = 70°.\n```python\nshow()\n```"
RECORDS = [
    {"id": "none", "question": "Halve 8.", "response": CODE},
    {"id": "one", "question": "Find ∠C.", "images": ["wide.png"], "response": CODE},
    {
        "id": "two",
        # So long that an image lies across two of the parts in which a prompt is decoded.
        "question": "Compare <image2> with" + " zq" * 68 + " <image1> now.",
        "images": ["wide.png", "tall.png"],
        "response": CODE,
    },
]


def drawing(width: int, height: int) -> Image.Image:
    """Thin lines on a gradient, which show any difference in resampling."""
    across, down = np.meshgrid(np.linspace(90, 255, width), np.linspace(255, 120, height))
    image = Image.fromarray(np.stack([across, down, np.full_like(down, 230)], -1).astype(np.uint8))
    draw = ImageDraw.Draw(image)
    draw.polygon([(3, height - 4), (width - 5, height - 7), (width // 4, 2)], outline="black")
    draw.ellipse([width // 2, 3, width - 3, height // 2], fill="white", outline="red")
    return image


def as_it_looks(name: str) -> Image.Image:
    image = ImageOps.exif_transpose(Image.open(FOLDER / name)).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def save_formats() -> None:
    """Each NAME has beside it NAME.rgb, its bytes as it looks."""
    small = drawing(23, 14)
    clear = small.copy()
    clear.putalpha(Image.linear_gradient("L").resize(small.size))
    turned = Image.Exif()
    turned[0x0112] = 6
    formats = {
        "transparent.png": (clear, {}),
        "grey.png": (small.convert("L"), {}),
        "grey-transparent.png": (clear.convert("LA"), {}),
        "bilevel.png": (small.convert("1"), {}),
        "palette.png": (small.quantize(8), {"transparency": 0}),
        "palette.gif": (small.quantize(8), {}),
        "turned.jpg": (small, {"exif": turned}),
        "grey.jpg": (small.convert("L"), {}),
        "lossless.webp": (clear, {"lossless": True}),
    }
    for name, (image, options) in formats.items():
        image.save(FOLDER / name, **options)
        (FOLDER / f"{name}.rgb").write_bytes(as_it_looks(name).tobytes())
    # Pillow would clip 16-bit values to white, where a viewer scales them.
    grey = small.convert("L")
    Image.fromarray(np.asarray(grey).astype(np.uint16) * 257).save(FOLDER / "deep.png")
    (FOLDER / "deep.png.rgb").write_bytes(grey.convert("RGB").tobytes())


def save_resized() -> None:
    pixels = torch.from_numpy(np.array(as_it_looks("wide.png"))).permute(2, 0, 1).contiguous()
    for number in (1, 2, 3):
        for height, width in ((11, 17), (47, 29), (16, 130)):
            resized = resize(pixels, [height, width], interpolation=number, antialias=True)
            path = FOLDER / "resized" / f"{number}-{height}-{width}.rgb"
            path.write_bytes(resized.permute(1, 2, 0).numpy().tobytes())


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    (FOLDER / "resized").mkdir(parents=True)
    drawing(101, 36).save(FOLDER / "wide.png")
    drawing(37, 59).save(FOLDER / "tall.png")
    lines = [json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS]
    (FOLDER / "records.jsonl").write_text("".join(lines), "utf-8")
    save_formats()
    save_resized()


if __name__ == "__main__":
    main()
