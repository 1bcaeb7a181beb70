"""Run a notebook with papermill, on this environment's Python and one thread."""

import secrets
import sys
import tempfile
from pathlib import Path
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbformat import NotebookNode

from p2pcredit.notebooks.threads import ONE_THREAD


class OwnPython(AsyncKernelManager):
    """Starts this interpreter, whatever kernels the user has registered as ``python3``."""

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        # Another program can take a free TCP port before the kernel does, and the run then fails.
        if sys.platform != "win32":
            self.transport = "ipc"
            self.ip = str(Path(tempfile.gettempdir(), f"kernel-{secrets.token_hex(6)}"))

    @property
    def kernel_spec(self) -> KernelSpec:
        argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        return KernelSpec(argv=[*argv, "--log-level=CRITICAL"], language="python", env=ONE_THREAD)


def execute(notebook: Path | NotebookNode, *, cwd: Path, **options: Any) -> NotebookNode:
    """Return the executed notebook. ``options`` go to ``papermill.execute_notebook``."""
    return papermill.execute_notebook(
        notebook,
        None,
        kernel_name="python3",
        kernel_manager_class=OwnPython,
        progress_bar=False,
        cwd=cwd,
        **options,
    )
