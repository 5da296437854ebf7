from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """Set by src/sandbox/limits.ts."""

    seconds: float
    grace_seconds: float
    memory_bytes: int
    output_bytes: int
    scratch_bytes: int
    scratch_files: int
    figures: int
    reply_bytes: int
