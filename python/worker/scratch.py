"""The scratch folder, which is the worker's working directory."""

import os
import shutil
import sys
from pathlib import Path

from .limits import Limits


def clear() -> None:
    """Raises if anything is left. The worker then ends, and the host starts one with a new folder."""
    for path in Path().iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


def is_full(limits: Limits) -> bool:
    files, size = _usage()
    return files > limits.scratch_files or size >= limits.scratch_bytes


def _usage() -> tuple[int, int]:
    if sys.platform == "linux":
        # The folder is a file system of its own, whose totals include deleted files that are still open.
        totals = os.statvfs(".")
        return totals.f_files - totals.f_ffree, (totals.f_blocks - totals.f_bfree) * totals.f_frsize
    sizes = [path.lstat().st_size for path in Path().rglob("*")]
    return len(sizes), sum(sizes)
