"""Starts a private Redis server on loopback, with a password. The tests use this too."""

import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Self

import redis

from benchmarks.runs import wait_for
from unrender.actors.ports import choose_port


class RedisServer:
    password = "only-for-this-test"

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self._folder = folder
        self.port = choose_port("port", 0)
        self.url = f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> None:
        """The server starts with what the SAVE command last wrote to its folder, and saves nothing by itself."""
        options = {
            "port": self.port,
            "bind": "127.0.0.1",
            "requirepass": self.password,
            "dir": self._folder,
            "save": "",
        }
        command = ["redis-server", *(part for key, value in options.items() for part in (f"--{key}", str(value)))]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(self._responds, "Redis to start", 20)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def _responds(self) -> bool:
        with suppress(redis.RedisError), redis.Redis.from_url(self.url) as client:
            return bool(client.ping())
        return False
