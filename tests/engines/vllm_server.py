"""Starts and stops a real `vllm serve`, with everything that it opens kept on loopback."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import openai
import psutil
from steered import MODEL

ENVIRONMENT = {
    "VLLM_HOST_IP": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
    "VLLM_NO_USAGE_STATS": "1",
    "VLLM_CPU_OMP_THREADS_BIND": "nobind",
    "OMP_NUM_THREADS": "1",
}
# In float32 the rows agree with transformers' closely enough to pick the same tokens.
FLAGS = [
    *("--host", "127.0.0.1", "--dtype", "float32", "--enforce-eager"),
    *("--max-model-len", "192", "--max-num-seqs", "16", "--kv-cache-memory-bytes", "200000000"),
]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    def __init__(self, name, flags=(), environment=None, model=MODEL):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.log = Path(f".cache/vllm-{name}.log")
        self.client = openai.OpenAI(base_url=f"{self.url}/v1", api_key="none", max_retries=0)
        program = Path(sys.executable).with_name("vllm")
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [program, "serve", model, "--port", str(port), *FLAGS, *flags],
                env={**os.environ, **ENVIRONMENT, **(environment or {})},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            self._wait()
            self._check_sockets()
        except BaseException:
            self.stop()
            raise

    def get(self, path):
        with urllib.request.urlopen(self.url + path, timeout=30) as reply:
            return reply.read().decode()

    def metric(self, start):
        lines = self.get("/metrics").splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(start))

    def stop(self):
        self.process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(20)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.client.close()

    def _wait(self):
        deadline = time.monotonic() + 600
        while self.process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError):
                self.get("/health")
                return
            time.sleep(1)
        raise RuntimeError(f"vLLM did not start; see {self.log}")

    def _check_sockets(self):
        root = psutil.Process(self.process.pid)
        for process in [root, *root.children(recursive=True)]:
            for link in process.net_connections():
                if link.status == psutil.CONN_LISTEN and link.laddr.ip not in ("127.0.0.1", "::1"):
                    raise RuntimeError(f"{process.name()} listens on {link.laddr}")
