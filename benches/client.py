"""A language client that times a server. It reads memory and processor use from /proc, so it needs Linux."""

import json
import os
import queue
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Json = dict[str, Any]

PATIENCE_SECONDS = 180
CAPABILITIES: Json = {
    "workspace": {"workspaceFolders": True},
    "textDocument": {
        "publishDiagnostics": {"versionSupport": True},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": [""]}}},
        "hover": {"contentFormat": ["markdown"]},
        "completion": {"completionItem": {"snippetSupport": True}},
    },
}


class BenchmarkError(Exception):
    """A program did not do the work that was to be timed."""


class Server:
    def __init__(self, command: list[str], root: Path) -> None:
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.inbox: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()
        self.requests = 0
        self.takes_ranges = True
        threading.Thread(target=self._receive, daemon=True).start()

    def _receive(self) -> None:
        stdout, length = self.process.stdout, 0
        assert stdout
        for line in iter(stdout.readline, b""):
            if line.lower().startswith(b"content-length:"):
                length = int(line.partition(b":")[2])
            elif not line.strip():
                body = stdout.read(length)
                self.inbox.put((time.perf_counter(), body))
        self.inbox.put((time.perf_counter(), b""))

    def send(self, **message: Any) -> float:
        """Returns the time at which the message began to be written."""
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        assert self.process.stdin
        sent = time.perf_counter()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()
        return sent

    def wait(self, is_wanted: Callable[[Json], bool]) -> tuple[float, Json]:
        """The next message that is wanted, and the time at which its last byte came."""
        while True:
            try:
                arrived, body = self.inbox.get(timeout=PATIENCE_SECONDS)
            except queue.Empty:
                raise BenchmarkError(f"{self.process.args!r} did not answer in {PATIENCE_SECONDS} s") from None
            if not body:
                raise BenchmarkError(f"{self.process.args!r} ended")
            message = json.loads(body)
            if "method" in message and "id" in message:
                is_settings = message["method"] == "workspace/configuration"
                self.send(id=message["id"], result=[None] * len(message["params"]["items"]) if is_settings else None)
            elif is_wanted(message):
                return arrived, message

    def request(self, method: str, params: Json) -> tuple[float, Any]:
        """The seconds that the answer took, and its result."""
        self.requests += 1
        sent = self.send(id=self.requests, method=method, params=params)
        arrived, answer = self.wait(lambda message: message.get("id") == self.requests)
        return arrived - sent, answer.get("result")

    def megabytes(self, field: str = "VmHWM") -> float:
        """Resident memory: the peak, or with `VmRSS` the present."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition(f"{field}:")[2].split()[0]) * 1024 / 1e6

    def processor_seconds(self) -> float:
        """Used so far by all its threads, past and present."""
        # The clock of `clock_getcpuclockid`, which Python lacks. The ticks in /proc are too coarse.
        return time.clock_gettime((~self.process.pid << 3) | 2)

    def processor_seconds_during(self, seconds: float) -> float:
        before = self.processor_seconds()
        time.sleep(seconds)
        return self.processor_seconds() - before

    def settle(self) -> None:
        """Waits until the server's background work is over, or patience is."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.processor_seconds_during(0.5) > 0.01 and time.monotonic() < deadline:
            pass


@contextmanager
def serve(command: list[str], root: Path, options: Json | None) -> Iterator[Server]:
    server = Server(command, root)
    try:
        params = {
            "processId": os.getpid(),
            "rootUri": root.as_uri(),
            "workspaceFolders": [{"uri": root.as_uri(), "name": root.name}],
            "capabilities": CAPABILITIES,
            "initializationOptions": options,
        }
        sync = server.request("initialize", params)[1]["capabilities"].get("textDocumentSync")
        server.takes_ranges = (sync.get("change") if isinstance(sync, dict) else sync) == 2
        server.send(method="initialized", params={})
        yield server
    finally:
        server.process.kill()
        server.process.wait()


class Buffer:
    """An open file with a planted mistake, which the server must name in a diagnostic after every edit.

    The mistake is the word PROBE in `text`, on a line of ASCII. Each edit renames it and changes its length.
    """

    def __init__(self, server: Server, path: Path, text: str) -> None:
        self.server, self.uri, self.version = server, path.as_uri(), 1
        self.before, _, self.after = text.partition("PROBE")
        self.line, self.column = self.before.count("\n"), len(self.before.rpartition("\n")[2])
        language = "terraform-vars" if path.suffix == ".tfvars" else "terraform"
        document = {"uri": self.uri, "languageId": language, "version": self.version, "text": self._text()}
        server.send(method="textDocument/didOpen", params={"textDocument": document})
        self.first_diagnostic = self._diagnosed() - server.started

    def _probe(self) -> str:
        return f"probe_{self.version}_" + "x" * (1 + self.version % 2)

    def _text(self) -> str:
        return self.before + self._probe() + self.after

    def _diagnosed(self) -> float:
        def names_probe(message: Json) -> bool:
            published = message["params"] if message.get("method") == "textDocument/publishDiagnostics" else {}
            return any(self._probe() in found["message"] for found in published.get("diagnostics", []))

        arrived, message = self.server.wait(names_probe)
        self.diagnostics = len(message["params"]["diagnostics"])
        return arrived

    def keystroke(self) -> float:
        """The seconds from an edit to its diagnostic."""
        old = {
            "start": {"line": self.line, "character": self.column},
            "end": {"line": self.line, "character": self.column + len(self._probe())},
        }
        self.version += 1
        change = {"range": old, "text": self._probe()} if self.server.takes_ranges else {"text": self._text()}
        params = {"textDocument": {"uri": self.uri, "version": self.version}, "contentChanges": [change]}
        sent = self.server.send(method="textDocument/didChange", params=params)
        return self._diagnosed() - sent

    def place_after(self, text: str) -> tuple[int, int]:
        """The lines below the mistake, and the column, where `text` next ends. The mistake's own if it is not there."""
        passed = self.after[: self.after.find(text) + len(text)] if text in self.after else ""
        return passed.count("\n"), len(passed.rpartition("\n")[2])

    def ask(self, feature: str, lines_below: int, column: int) -> float:
        """The seconds that a request at a place near the mistake takes. An empty answer does not count."""
        position = {"line": self.line + lines_below, "character": column}
        params = {"textDocument": {"uri": self.uri}, "position": position}
        seconds, result = self.server.request(f"textDocument/{feature}", params)
        if not (result.get("items", result) if isinstance(result, dict) else result):
            return float("nan")
        return seconds
