"""A real Orthanc with its DICOMweb plugin, for one test module."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

PLUGIN = Path("/usr/share/orthanc/plugins/libOrthancDicomWeb.so")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running_orthanc(folder, **options):
    """Yields a client of its REST API, and the environment that points mrg at it. It answers loopback only."""
    program = shutil.which("Orthanc", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if not (program and PLUGIN.exists()):
        pytest.skip("needs Debian's orthanc and orthanc-dicomweb")
    port, password = free_port(), secrets.token_hex()
    settings = {
        "HttpPort": port,
        "RemoteAccessAllowed": False,
        "DicomServerEnabled": False,
        "AuthenticationEnabled": True,
        "RegisteredUsers": {"mrg": password},
        "StorageDirectory": str(folder / "storage"),
        "IndexDirectory": str(folder / "storage"),
        "SyncStorageArea": False,
        "Plugins": [str(PLUGIN)],
    }
    (folder / "orthanc.json").write_text(json.dumps(settings | options))
    url, log = f"http://127.0.0.1:{port}", folder / "orthanc.log"
    with (
        subprocess.Popen([program, f"--logfile={log}", folder / "orthanc.json"]) as process,
        httpx.Client(base_url=url, auth=("mrg", password), timeout=60, trust_env=False) as client,
    ):
        try:
            for _ in range(600):
                assert process.poll() is None, log.read_text()
                with suppress(httpx.TransportError):
                    client.get("/system").raise_for_status()
                    break
                time.sleep(0.1)
            yield client, {"MRG_PACS_URL": f"{url}/dicom-web", "MRG_PACS_USER": "mrg", "MRG_PACS_PASSWORD": password}
        finally:
            process.kill()
