"""The system calls that model-written code may make on Linux, through libseccomp.

Namespaces keep a worker from the machine; this list keeps a trace from its worker, and so from later traces.
It is also the limit on processes, since the kernel exempts root from RLIMIT_NPROC.
"""

import ctypes
import errno
import fcntl
import os
from collections.abc import Callable

ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 sendfile
    open openat creat stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir umask fsync fdatasync truncate ftruncate
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 symlink symlinkat
    brk mmap munmap mremap mprotect madvise msync futex
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer pause
    poll ppoll select pselect6 nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    getpid getppid gettid getuid geteuid getgid getegid getrandom getrlimit getrusage uname sysinfo
    sched_yield sched_getaffinity exit exit_group
"""

# Calls that fail with a fitting error. Any other gives ENOSYS, on which libc tries an older call.
ANSWERS = {
    errno.EPERM: "clone fork vfork execve execveat socket socketpair kill tkill tgkill ptrace",
    errno.ENOTTY: "ioctl",
    # These succeed and do nothing: shutil.copy needs them, but root would own the machine's /dev/null.
    0: "chmod fchmod fchmodat utimensat",
}

# The other commands take locks that other workers could see, or have signals sent.
FCNTL_COMMANDS = (fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL)

# From seccomp.h.
ACT_ALLOW = 0x7FFF0000
ACT_ERRNO = 0x00050000
CMP_EQ = 4


class Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("value", ctypes.c_uint64),
        ("mask", ctypes.c_uint64),
    )


def build_filter() -> Callable[[], None]:
    """Returns the function that binds its calling process to the filter, for good."""
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        raise SystemExit("libseccomp is missing. Install the package libseccomp2, or libseccomp.") from None
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(ACT_ERRNO | errno.ENOSYS))

    def add(action: int, name: str, *comparisons: Comparison) -> None:
        number = library.seccomp_syscall_resolve_name(name.encode())
        # Negative for a call that this processor lacks.
        if number >= 0:
            array = (Comparison * len(comparisons))(*comparisons)
            _check(library.seccomp_rule_add_array(context, action, number, len(array), array))

    for name in ALLOWED.split():
        add(ACT_ALLOW, name)
    for code, names in ANSWERS.items():
        for name in names.split():
            add(ACT_ERRNO | code, name)
    for command in FCNTL_COMMANDS:
        add(ACT_ALLOW, "fcntl", Comparison(1, CMP_EQ, command))
    # With no new value, this only reads a limit.
    add(ACT_ALLOW, "prlimit64", Comparison(2, CMP_EQ, 0))
    return lambda: _check(library.seccomp_load(context))


def _check(status: int) -> None:
    if status < 0:
        raise OSError(-status, f"seccomp: {os.strerror(-status)}")
