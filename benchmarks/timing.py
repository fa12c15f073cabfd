"""Measures commands, repeated statements and the language server. Each figure is the best of a few."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from workloads import Kernel

THREAD_VARIABLES = ("TSENSOR_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# Seconds after which a second run would cost more than it tells.
LONG_ENOUGH_ALONE = 10


@dataclass(frozen=True)
class Cost:
    seconds: float
    elapsed: float
    megabytes: float


def environment(threads: int) -> dict[str, str]:
    return os.environ | dict.fromkeys(THREAD_VARIABLES, str(threads))


@dataclass(frozen=True)
class Stopwatch:
    """One thread is timed by its CPU time, which other programs disturb less; two by the clock."""

    build: Path
    scratch: Path
    rounds: int

    def write(self, name: str, text: str) -> Path:
        path = self.scratch / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    def command(
        self,
        words: Sequence[object],
        threads: int = 1,
        worst_status: int = 0,
    ) -> Cost:
        costs = []
        for _ in range(self.rounds):
            measured = [str(word) for word in (self.build / "tsensor_measure", *words)]
            done = subprocess.run(
                measured, env=environment(threads), capture_output=True, text=True, check=True
            )
            status, elapsed, cpu, kilobytes = map(float, done.stdout.split())
            if status > worst_status:
                sys.exit(f"{' '.join(measured[1:])} ended with status {status:.0f}\n{done.stderr}")
            costs.append(Cost(elapsed if threads > 1 else cpu, elapsed, kilobytes / 1024))
            if elapsed > LONG_ENOUGH_ALONE:
                break
        return min(costs, key=lambda cost: cost.seconds)

    def check(self, *paths: Path, threads: int = 1, worst_status: int = 0) -> Cost:
        return self.command(
            [self.build / "tsensor", "check", "--threads", threads, *paths],
            threads,
            worst_status,
        )

    def kernel_in_tsensor(self, kernel: Kernel, threads: int) -> float:
        """Seconds for one statement: a run that repeats it, less a run that does it once."""
        result = kernel.statement.split("; ")[-1].split()[0]

        def seconds(repeats: int) -> float:
            # Printing an element shows that the values were really computed.
            text = f"{kernel.setup}for _ in range({repeats}):\n    {kernel.statement}\nprint({result}.reshape(-1)[0])\n"
            words = [str(self.build / "tsensor"), "run", str(self.write("kernel.py", text))]
            if repeats == 1:
                float(subprocess.run(words, capture_output=True, text=True, check=True).stdout)
            return self.command(words, threads).seconds

        difference = seconds(kernel.repeats + 1) - seconds(1)
        if difference <= 0:
            sys.exit(f"{kernel.name}: the machine is too busy to time it; try more --rounds")
        return difference / kernel.repeats

    def kernel_in_python(self, kernel: Kernel, threads: int) -> float:
        clock = "perf_counter" if threads > 1 else "process_time"
        text = f"""{kernel.setup}
import time
times = []
for _ in range({self.rounds}):
    start = time.{clock}()
    for _ in range({kernel.repeats}):
        {kernel.statement}
    times.append(time.{clock}() - start)
print(min(times))
"""
        done = subprocess.run(
            [sys.executable, "-c", text], env=environment(threads), capture_output=True, check=True
        )
        return float(done.stdout) / kernel.repeats

    def edit_to_diagnostics(self, text: str, edits: int = 30) -> float:
        """The median seconds from a change to the server's answer."""
        uri = self.write("edited.py", text).as_uri()
        with subprocess.Popen(
            [self.build / "tsensor", "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as server:
            assert server.stdin and server.stdout
            client = LanguageClient(server.stdin, server.stdout)
            client.send(
                "initialize", {"processId": None, "rootUri": None, "capabilities": {}}, id=1
            )
            client.send("initialized", {})
            client.send(
                "textDocument/didOpen",
                {"textDocument": {"uri": uri, "languageId": "python", "version": 0, "text": text}},
            )
            client.await_diagnostics()
            delays = []
            for version in range(1, edits + 1):
                change = {"text": f"{text}x = x @ torch.ones({version}, 3)\n"}
                start = time.perf_counter()
                client.send(
                    "textDocument/didChange",
                    {"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]},
                )
                if not client.await_diagnostics():
                    sys.exit("the language server missed the mistake in an edit")
                delays.append(time.perf_counter() - start)
            client.send("shutdown", None, id=2)
            client.send("exit", None)
            server.communicate()
        return statistics.median(delays)


@dataclass(frozen=True)
class LanguageClient:
    requests: IO[bytes]
    replies: IO[bytes]

    def send(self, method: str, params: object, **fields: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
        self.requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.requests.flush()

    def await_diagnostics(self) -> Any:
        while True:
            length = int(self.replies.readline().split(b":")[1])
            while self.replies.readline().strip():
                pass
            message = json.loads(self.replies.read(length))
            if message.get("method") == "textDocument/publishDiagnostics":
                return message["params"]["diagnostics"]
