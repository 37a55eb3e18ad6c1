"""JupyterLab, with each kernel forked from a process that has already imported the large libraries.

A kernel is still a new process, and imports this package and ipywidgets itself. Tests with a server of their own start
their kernels the ordinary way, so that is checked too.
"""

import gc
import multiprocessing
import os
import sys
import time

PRELOADED = ["ipykernel.kernelapp", "ipykernel.debugger", "matplotlib.figure", "pandas", "pydantic.main"]
FORKS = multiprocessing.get_context("forkserver")


def run_kernel(arguments, env, cwd):
    from ipykernel.kernelapp import IPKernelApp

    os.setsid()
    os.chdir(cwd)
    os.environ.update(env)
    sys.argv[1:] = arguments
    gc.freeze()  # a collection would write to, and so copy, every page that the fork shares
    IPKernelApp.launch_instance(parent_handle=os.getppid())


class ForkedKernel:
    """As much of `Popen` as Jupyter uses."""

    stdin = stdout = stderr = None

    def __init__(self, command, env, cwd, **_):
        arguments = command[command.index("-f") :]
        self._process = FORKS.Process(target=run_kernel, args=(arguments, env, cwd))
        self._process.start()
        self.pid, self.kill, self.terminate = self._process.pid, self._process.kill, self._process.terminate
        # Jupyter notes the kernel's process group at once and signals it later, so it must not be the server's.
        while os.getpgid(self.pid) != self.pid:
            time.sleep(0.001)

    def poll(self):
        return self._process.exitcode

    def wait(self):
        self._process.join()
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)


def main():
    from jupyter_client.provisioning import local_provisioner
    from jupyterlab.labapp import main as run_lab

    # A kernel sets this as it starts, which is too late for a matplotlib that is already imported.
    os.environ.setdefault("MPLBACKEND", "module://matplotlib_inline.backend_inline")
    FORKS.set_forkserver_preload(PRELOADED)
    local_provisioner.launch_kernel = ForkedKernel
    run_lab()


if __name__ == "__main__":
    main()
