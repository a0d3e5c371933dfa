"""Trains on two Ray nodes in network namespaces, then loses the worker node, and then gets it back.

It needs root and iproute2. The namespaces are joined by one veth pair, named `cable`, and have no other route.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import psutil

from benchmarks.runs import Run, kill, verdict, wait_for

HEAD, WORKER = f"unrender-head-{os.getpid()}", f"unrender-worker-{os.getpid()}"
ADDRESSES = {HEAD: "10.77.0.1", WORKER: "10.77.0.2"}


def ip(arguments: str) -> str:
    return subprocess.check_output(["ip", *arguments.split()], text=True)


def processes_in(namespace: str) -> list[psutil.Process]:
    pids = set(map(int, ip(f"netns pids {namespace}").split()))
    return [process for process in psutil.process_iter() if process.pid in pids]


@contextmanager
def namespace(name: str) -> Iterator[None]:
    ip(f"netns add {name}")
    try:
        yield
    finally:
        kill(processes_in(name))
        ip(f"netns delete {name}")


def start_node(name: str, folder: Path) -> None:
    command = ["ip", "netns", "exec", name, sys.executable, "-m", "unrender", "node", f"--ip={ADDRESSES[name]}"]
    command += [f"--token-file={folder / 'token'}", "--cpus=2", "--object-store-mib=128"]
    command += [f"--join={ADDRESSES[HEAD]}:6379"] if name == WORKER else []
    log = folder / f"{name}.log"
    with log.open("w") as file:
        node = subprocess.Popen(command, stdout=file, stderr=file, env={**os.environ, "PYTHONUNBUFFERED": "1"})
    wait_for(lambda: "Ray runtime started" in log.read_text() or node.poll() is not None, f"{name} to start")
    if node.poll() is not None:
        raise SystemExit(log.read_text())


def connect_namespaces() -> None:
    ip(f"link add cable netns {HEAD} type veth peer name cable netns {WORKER}")
    for name, address in ADDRESSES.items():
        for command in ("link set lo up", f"address add {address}/24 dev cable", "link set cable up"):
            ip(f"-n {name} {command}")


def lose_worker_node(run: Run) -> None:
    """Cuts the node off as a power failure would, and waits until the run has trained on without it."""
    ip(f"-n {WORKER} link set cable down")  # before the kill, so that the head does not see the connections close
    kill(processes_in(WORKER))
    lost_at = time.time()
    noticed = run.until(lambda line: line["explorers_alive"] == 2, "the node to be missed", 300)
    later = run.until(lambda line: line["step"] > noticed["step"] + 100, "training without it")
    print(
        f"missed after {noticed['time'] - lost_at:.0f} s, at step {noticed['step']}; on to {later['step']}", flush=True
    )


def restore_worker_node(run: Run, folder: Path) -> dict[str, Any]:
    """Starts the node again. Returns the first line of metrics by which all four explorers have made new traces."""
    ip(f"-n {WORKER} link set cable up")
    start_node(WORKER, folder)
    before = run.until(lambda line: line["explorers_alive"] == 4, "its explorers to return")["explorer_traces_total"]
    return run.until(
        lambda line: all(count > before[name] for name, count in line["explorer_traces_total"].items()),
        "traces from all four",
    )


def main() -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for name in ADDRESSES:
            stack.enter_context(namespace(name))
        connect_namespaces()
        for name in ADDRESSES:
            start_node(name, folder)
        settings = [f"ray.address={ADDRESSES[HEAD]}:6379", f"ray.token_file={folder / 'token'}", "explorers.count=4"]
        settings += ["learner.device=cpu", "learner.ranks=1", "replay.shards=2", "metrics.interval_seconds=2"]
        run = stack.enter_context(
            Run(folder / "run", "multi-node.yaml", *settings, prefix=["ip", "netns", "exec", HEAD])
        )
        first = run.until(lambda line: line["step"] > 50 and len(line["explorer_traces_total"]) == 4, "four explorers")
        remote = sum(" ".join(process.cmdline()).startswith("ray::Explorer") for process in processes_in(WORKER))
        print(
            f"step {first['step']}: {remote} of 4 explorers are on the worker node, which now loses power", flush=True
        )
        lose_worker_node(run)
        last = restore_worker_node(run, folder)
        print(f"all four work again at step {last['step']}; loss {first['loss']:.2f} to {last['loss']:.2f}")
        verdict(
            {
                "explorers ran on both nodes": remote == 2,
                "the learner never restarted": last["restarts_total"]["learner"] == 0,
                "it learns": last["loss"] < first["loss"],
                "Ctrl-C saves": run.interrupt() == 130,
            }
        )


if __name__ == "__main__":
    main()
