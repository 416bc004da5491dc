"""A mock of Kaggle on loopback, and the real client pointed at it."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

SRC = Path(__file__).resolve().parents[2] / "src"
CREDENTIALS = {"KAGGLE_USERNAME": "tester", "KAGGLE_KEY": "dummy"}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        call = self.path.rpartition("/")[2]
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.setdefault(call, []).append(request)
        replies = self.server.replies[call]
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        self.answer(reply.get("code", 200), json.dumps(reply))

    def do_GET(self):
        self.answer(200, f"content of {self.path.rpartition('/')[2]}")

    def answer(self, status, text):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        """Keeps the tests' output quiet."""


class MockKaggle(HTTPServer):
    """Gives each call its `replies` in turn, repeating the last, and records the `requests`."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.url = folder, f"http://127.0.0.1:{self.server_port}"
        self.requests = {}
        self.replies = {
            "SaveKernel": [{"versionNumber": 7, "url": f"{self.url}/code/tester/kernelpack"}],
            "GetKernelSessionStatus": [{"status": s} for s in ("QUEUED", "RUNNING", "COMPLETE")],
            "ListKernelSessionOutput": [
                {"files": [self.file("run.json")], "log": "the log", "nextPageToken": "2"},
                {"files": [self.file("submission.csv")]},
            ],
            "CreateCodeSubmission": [{"ref": 1, "message": "accepted"}],
        }

    def file(self, name):
        return {"fileName": name, "url": f"{self.url}/files/{name}"}

    def push(self, *options, credentials=CREDENTIALS):
        # Nothing is inherited that could hold real credentials or lead past the proxy.
        environment = {name: os.environ[name] for name in {"PATH", "SYSTEMROOT"} & set(os.environ)}
        environment |= dict.fromkeys(["HOME", "USERPROFILE", "KAGGLE_CONFIG_DIR"], str(self.folder))
        environment |= dict.fromkeys(["http_proxy", "https_proxy"], self.url)
        environment |= {"KAGGLE_API_ENVIRONMENT": "LOCALHOST", "PYTHONPATH": str(SRC)}
        command = ["-c", "from kernelpack.cli import main; main()", "push", "--poll", "0.01"]
        return subprocess.run(
            [sys.executable, *command, *options],
            cwd=self.folder,
            env=environment | credentials,
            capture_output=True,
            text=True,
            timeout=120,
        )


@pytest.fixture
def kaggle(tmp_path):
    with MockKaggle(tmp_path) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
