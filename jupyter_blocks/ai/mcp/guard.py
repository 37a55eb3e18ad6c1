"""A script that runs a server, and ends it and its children once the kernel is gone: `guard.py KERNEL_PID COMMAND...`

The SDK gives a server a session of its own, so one that is busy or ignores the end of its input would outlive a killed
kernel. On Windows the SDK's job object does this work.
"""

import os
import signal
import subprocess
import sys
import threading
import time

POLL_SECONDS = 0.2
GRACE_SECONDS = 1.0


def end_with(kernel: int) -> None:
    while os.getppid() == kernel:
        time.sleep(POLL_SECONDS)
    time.sleep(GRACE_SECONDS)  # its input has closed, so it may be leaving by itself
    os.killpg(0, signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)


def main(kernel: str, *command: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)  # it goes to the whole group, and the guard must be the last
    try:
        server = subprocess.Popen(command)
    except OSError as error:
        sys.exit(f"{command[0]}: {error.strerror}")
    for descriptor in (0, 1):  # or the kernel would not notice that the server has closed them
        os.close(descriptor)
    threading.Thread(target=end_with, args=[int(kernel)], daemon=True).start()
    try:
        status = server.wait()
        print(f"[exit status {status}]" if status >= 0 else f"[signal {-status}]", file=sys.stderr, flush=True)
    finally:
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])
