import sys
import tempfile

import nbformat
import pytest

from p2pcredit.notebooks.kernel import execute


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no IPC sockets")
def test_a_kernel_needs_no_tcp_port_and_leaves_no_socket(tmp_path, monkeypatch):
    asks = "import ipykernel; print(ipykernel.get_connection_info(unpack=True)['transport'])"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(asks)])
    notebook.metadata["language_info"] = {"name": "python"}
    with tempfile.TemporaryDirectory() as folder:  # pytest's own path is too long for a socket
        monkeypatch.setattr(tempfile, "tempdir", folder)
        assert execute(notebook, cwd=tmp_path).cells[0].outputs[0].text == "ipc\n"
        assert not list(tmp_path.joinpath(folder).glob("kernel-*"))
