"""Running `utterlab serve` and calling it, for tests and benchmarks."""

import http.client
import json
import subprocess
import sys
from contextlib import closing, contextmanager
from urllib.parse import urlsplit


class Server:
    def __init__(self, link, data, process):
        self.link, self.data, self.process = link, data, process
        self.host, self.token = urlsplit(link).netloc, link.partition("token=")[2]

    def request(self, method, path, body=None, **headers):
        """The status, and the content as JSON where it is."""
        headers = {"Authorization": f"Bearer {self.token}"} | {k.replace("_", "-"): v for k, v in headers.items()}
        if isinstance(body, dict):
            body, headers = json.dumps(body), {"Content-Type": "application/json"} | headers
        with closing(http.client.HTTPConnection(self.host, timeout=180)) as connection:
            connection.request(method, f"/api/{path}", body, headers)
            response = connection.getresponse()
            is_json = "json" in response.getheader("Content-Type", "")
            return response.status, json.load(response) if is_json else response.read()

    def call(self, method, path, body=None):
        status, content = self.request(method, path, body)
        if status != 200:
            raise RuntimeError(f"{status}: {content}")
        return content


@contextmanager
def serving(data, *options):
    line = [sys.executable, "-m", "utterlab", "serve", "--port", "0", "--no-browser", "--data", str(data), *options]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process.stdout.readline().split()[1], data, process)
        finally:
            process.terminate()
