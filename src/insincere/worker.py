"""The inside of a worker process: take a job from stdin, send news and the result to stdout."""

import ctypes
import os
import pickle
import signal
import sys
import traceback

from insincere.budget import Guard
from insincere.errors import UserError

PR_SET_PDEATHSIG = 1


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the supervisor to act on
    if sys.platform == "linux":  # elsewhere a worker ends at its next write to the broken pipe
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever libraries print joins stderr, in a file

    def send(kind: str, content: object) -> None:
        pickle.dump((kind, content), pipe)
        pipe.flush()

    send("pid", os.getpid())
    while True:
        job, deadline = pickle.load(sys.stdin.buffer)
        try:
            send("result", job(Guard(deadline, lambda news: send("news", news))))
        except UserError as error:
            send("refused", str(error))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            # TensorFlow wraps the cause, which comes last, in a long stack.
            cause = " ".join(str(error).split())[-400:]
            send("failed", f"{type(error).__name__} in {place.name}: {cause}")


if __name__ == "__main__":
    serve()
