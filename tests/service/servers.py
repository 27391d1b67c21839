"""Real `palate serve` processes, on loopback ports of their own."""

import os
import re
import signal
import subprocess
import sys
import time

import httpx
import platformdirs
import psutil

PATIENCE = 400  # Seconds. The first server may have to compile every kernel, on a busy machine.


def eventually(condition, pause=0.02):
    """The condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(pause)
    return value


class Server:
    """Keeps its output, and PostgreSQL's snapshots, in `folder`."""

    def __init__(self, folder, db, *arguments, **keys):
        self.folder, self.db, self._arguments = folder, db and str(db), list(map(str, arguments))
        kernels = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("palate")
        inherited = {name: value for name, value in os.environ.items() if "PALATE" not in name}
        self._environment = inherited | keys
        self._environment |= {"XDG_CACHE_HOME": str(folder), "NUMBA_CACHE_DIR": kernels}
        self.http = httpx.Client(timeout=PATIENCE, trust_env=False)
        self.launch()

    def launch(self):
        command = [sys.executable, "-m", "palate", "serve", "--port", "0", *self._arguments]
        with (self.folder / "output").open("w") as output:
            self.process = psutil.Popen(
                [*command, *(["--db", self.db] if self.db else [])],
                env=self._environment,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        self.url = self.http.base_url = self._says(r"Starting at (\S+)\n")[1]
        return self

    def ready(self):
        self._says("Ready at")
        return self

    def stop(self, how=signal.SIGTERM):
        """Give the exit status."""
        if self.process.poll() is None:
            self.process.send_signal(how)
        return self.process.wait(PATIENCE)

    def close(self):
        self.http.close()
        self.stop(signal.SIGKILL)

    def restart(self, *arguments):
        self.stop()
        self._arguments = list(map(str, arguments)) or self._arguments
        return self.launch().ready()

    @property
    def output(self):
        return (self.folder / "output").read_text()

    def get(self, path, **query):
        return self.http.get(f"/v1/{path}", params=query).raise_for_status().json()

    def post(self, path, body=None):
        return self.http.post(f"/v1/{path}", json=body).raise_for_status().json()

    def delete(self, path, **query):
        return self.http.delete(f"/v1/{path}", params=query).raise_for_status().json()

    def rate(self, user, item, rating, time=None):
        return self.post("ratings", {"user": user, "item": item, "rating": rating, "time": time})

    def ratings(self, user, n=1000):
        """All of a user's ratings, by item."""
        pages = [self.get("ratings", user=user, n=n)]
        while cursor := pages[-1]["next"]:
            pages.append(self.get("ratings", user=user, n=n, cursor=cursor))
        return {row["item"]: row["rating"] for page in pages for row in page["ratings"]}

    def _says(self, pattern):
        def said():
            assert self.process.poll() is None, self.output
            return re.search(pattern, self.output)

        return eventually(said)
