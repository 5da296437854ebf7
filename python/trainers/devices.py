"""Tells how many GPUs torch sees, and where bfloat16 is done in hardware."""

from parent import tell  # isort: skip

import torch

gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
tell(
    gpus=gpus,
    gpu_bf16=gpus > 0 and torch.cuda.is_bf16_supported(including_emulation=False),
    cpu_bf16=torch.cpu._is_avx512_bf16_supported(),
)
