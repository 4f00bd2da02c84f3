import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from filelock import FileLock
from huggingface_hub import constants, hf_hub_download

from engine.modules.backends import first_use
from engine.modules.backends.first_use import first_use_progress
from tests.helpers import wait_until

SENT_FIRST = constants.DOWNLOAD_CHUNK_SIZE + 1


class StallingHub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", "weights")
        self.send_header("Content-Length", str(SENT_FIRST + 1))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(bytes(SENT_FIRST))
        self.server.go_on.wait(60)
        self.wfile.write(b"\0")


def test_a_download_and_a_conversion_are_reported_only_while_they_last(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(first_use, "cache_folder", lambda: tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), StallingHub) as hub, ThreadPoolExecutor() as pool:
        hub.go_on = threading.Event()
        pool.submit(hub.serve_forever, 0.01)
        address = f"http://127.0.0.1:{hub.server_port}"
        download = pool.submit(hf_hub_download, "lab/big-model", "weights.bin", endpoint=address)
        try:
            expected = "Downloading the model lab/big-model: 10 MB so far."
            wait_until(lambda: first_use_progress() == expected, 30)
        finally:
            hub.go_on.set()
            download.exception()
            hub.shutdown()
    assert first_use_progress() is None
    with FileLock(tmp_path / "int8" / "model.lock"):
        assert "Preparing a model" in first_use_progress()
    assert first_use_progress() is None
