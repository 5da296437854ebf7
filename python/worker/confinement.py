"""What the kernel enforces on a trace's process."""

import ctypes
import os
import resource
import sys
from collections.abc import Callable

from . import seccomp
from .limits import Limits

OPEN_FILES = 128
PR_SET_DUMPABLE = 4


def prepare(limits: Limits) -> Callable[[], None]:
    """Returns the function that confines its calling process."""
    bounds = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: limits.scratch_bytes,
        resource.RLIMIT_NOFILE: OPEN_FILES,
        resource.RLIMIT_NPROC: 0,
    }
    load_filter = None
    if sys.platform == "linux":
        bounds[resource.RLIMIT_AS] = limits.memory_bytes
        load_filter = seccomp.build_filter()
        # A crash reporter would be handed a core dump whatever RLIMIT_CORE says.
        ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, ctypes.c_ulong(0))
    elif os.geteuid() == 0:
        raise SystemExit("Root has no limit on processes here. Run Stepscope as an ordinary user.")

    def confine() -> None:
        for kind, bound in bounds.items():
            inherited = resource.getrlimit(kind)[1]
            lowest = bound if inherited == resource.RLIM_INFINITY else min(bound, inherited)
            resource.setrlimit(kind, (lowest, lowest))
        if load_filter:
            load_filter()

    return confine


def exceeds_memory(pid: int, limits: Limits) -> bool:
    """macOS has no usable RLIMIT_AS, so there the supervisor has to watch."""
    if sys.platform != "darwin":
        return False
    # struct rusage_info_v0, whose tenth word is ri_phys_footprint.
    usage = (ctypes.c_uint64 * 12)()
    ctypes.CDLL(None).proc_pid_rusage(pid, 0, usage)
    return usage[9] > limits.memory_bytes
