"""A warm worker, inside the system's isolation. It is three processes:

    this one        imports the libraries once, and never reads a trace, so no fork inherits another's data
    └ supervisor    one for each trace: talks to the host, and enforces the limits
      └ interpreter runs the trace's blocks, confined, with no way to the host's channel

Usage: python -m worker LIMITS_AS_JSON
"""

import gc
import json
import os
import sys
import traceback

from . import confinement, libraries, scratch, supervisor
from .limits import Limits

MOST_DESCRIPTORS = 1 << 20


def main() -> None:
    # A file or socket that the user's shell holds open is inherited through Node and the isolation alike.
    os.closerange(3, MOST_DESCRIPTORS)
    limits = Limits(**json.loads(sys.argv[1]))
    confine = confinement.prepare(limits)
    libraries.warm()
    # Otherwise each fork's collector would touch, and so copy, every inherited page.
    gc.collect()
    gc.freeze()
    while True:
        scratch.clear()
        pid = os.fork()
        if pid == 0:
            try:
                os._exit(0 if supervisor.serve(limits, confine) else 1)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
        if os.waitpid(pid, 0)[1] != 0:
            return


main()
