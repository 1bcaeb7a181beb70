"""How long a student waits for JupyterLab on the first visit."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

HOMES = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
ADDRESS = re.compile(r"http://127\.0\.0\.1:\d+/lab\S*")


def first_answer(address):
    """The server prints its address a moment before it listens."""
    for _ in range(1000):
        with suppress(URLError), build_opener(ProxyHandler({})).open(address, timeout=60) as page:
            return page.read()
        time.sleep(0.02)
    raise TimeoutError(f"Nothing answers at {address}")


def test_first_visit(tmp_path, report):
    command = [sys.executable, "-m", "p2pcredit", "lab", "--no-browser"]
    environment = os.environ | dict.fromkeys(HOMES, str(tmp_path / "jupyter"))
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=tmp_path, env=environment, process_group=0, **output) as lab:
        try:
            address = next(filter(None, map(ADDRESS.search, lab.stdout)))[0]
            assert b"jupyter-config-data" in first_answer(address)
            seconds = time.perf_counter() - start
        finally:
            os.killpg(lab.pid, signal.SIGKILL)  # without waiting for the exercises
    report("`p2pcredit lab`, the first time, until JupyterLab answers", seconds, " s", at_most=3)
