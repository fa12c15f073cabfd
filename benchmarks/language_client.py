"""Talks to the language server as an editor does."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from queue import Empty, Queue
from threading import Thread
from typing import IO, Any

from timing import Stopwatch, Unavailable

PATIENCE = 120


class LanguageClient:
    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self.requests = requests
        self.messages: Queue[Any] = Queue()
        self.serial = 0
        # The latest diagnostics of each document, as text.
        self.published: dict[str, str] = {}
        # The server would stop reading if nobody read what it writes.
        Thread(target=self.read_all, args=(replies,), daemon=True).start()

    def read_all(self, replies: IO[bytes]) -> None:
        while header := replies.readline():
            while replies.readline().strip():
                pass
            self.messages.put(json.loads(replies.read(int(header.split(b":")[1]))))
        self.messages.put(None)

    def send(self, method: str, params: object, **fields: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
        self.requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.requests.flush()

    def receive(self) -> Any:
        try:
            message = self.messages.get(timeout=PATIENCE)
        except Empty:
            raise Unavailable(f"the language server was silent for {PATIENCE} s") from None
        if message is None:
            raise Unavailable("the language server ended")
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published[message["params"]["uri"]] = json.dumps(message["params"]["diagnostics"])
        return message

    def ask(self, method: str, params: object) -> Any:
        self.serial += 1
        self.send(method, params, id=self.serial)
        while "method" in (message := self.receive()) or message.get("id") != self.serial:
            pass
        return message.get("result")

    def open(self, path: Path) -> None:
        text = path.read_text()
        document = {"uri": path.as_uri(), "languageId": "python", "version": 0, "text": text}
        self.send("textDocument/didOpen", {"textDocument": document})

    def change(self, path: Path, text: str) -> None:
        self.serial += 1
        document = {"uri": path.as_uri(), "version": self.serial}
        changes = [{"text": text}]
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def hover(self, path: Path, line: int) -> None:
        place = {"textDocument": {"uri": path.as_uri()}, "position": {"line": line, "character": 0}}
        if not self.ask("textDocument/hover", place):
            raise Unavailable("the language server had no hover for a tensor")

    def await_diagnostic(self, path: Path, words: str) -> None:
        while words not in self.published.get(path.as_uri(), ""):
            self.receive()


@contextmanager
def language_server(watch: Stopwatch, root: Path) -> Iterator[LanguageClient]:
    with subprocess.Popen(
        [watch.tools.tsensor, "lsp"],
        cwd=root,
        env=watch.variables(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as server:
        assert server.stdin and server.stdout
        try:
            client = LanguageClient(server.stdin, server.stdout)
            client.ask("initialize", {"rootUri": root.as_uri(), "capabilities": {}})
            client.send("initialized", {})
            yield client
        finally:
            server.kill()


def delay_of(*steps: Callable[[], object]) -> float:
    start = time.perf_counter()
    for step in steps:
        step()
    return time.perf_counter() - start
