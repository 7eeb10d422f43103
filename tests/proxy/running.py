"""A real `libsampler proxy` process on a free loopback port, with its log and its metrics."""

import json
import queue
import subprocess
import sys
import threading
import urllib.request

from prometheus_client.parser import text_string_to_metric_families

COMMAND = [sys.executable, "-m", "libsampler"]


class Proxy:
    def __init__(self, upstream, *flags):
        self.process = subprocess.Popen(
            [*COMMAND, "proxy", "--upstream", upstream, "--port", "0", *flags],
            stderr=subprocess.PIPE,
            text=True,
        )
        self._lines = queue.Queue()
        self._reader = threading.Thread(target=lambda: [*map(self._lines.put, self.process.stderr)])
        self._reader.start()
        try:
            self.url = self.event("listening")["url"]
        except BaseException:
            self.stop()
            raise

    def event(self, name):
        """Waits for the log's next line, which must be such an event."""
        line = self._lines.get(timeout=60)
        assert line.startswith("{") and json.loads(line)["event"] == name, line
        return json.loads(line)

    def unread_log(self):
        return [self._lines.get() for _ in range(self._lines.qsize())]

    def metric(self, name, **labels):
        with urllib.request.urlopen(self.url + "/metrics", timeout=60) as reply:
            families = text_string_to_metric_families(reply.read().decode())
        samples = [sample for family in families for sample in family.samples]
        return sum(each.value for each in samples if (each.name, each.labels) == (name, labels))

    def stop(self):
        self.process.terminate()
        self.process.wait(70)
        self._reader.join()
        self.process.stderr.close()
