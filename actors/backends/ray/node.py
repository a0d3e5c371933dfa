"""Makes this machine a node of a Ray cluster, for `unrender node`."""

import os
import sys
from pathlib import Path
from typing import NoReturn

from unrender.actors.backends.ray.environment import make_home_without_cloud, make_short_temp_dir, prepare_environment
from unrender.actors.ports import LOOPBACK


def become_node(arguments: list[str], token_file: Path) -> NoReturn:
    """Replaces this process with `ray start ARGUMENTS`, which listens on the network until it is stopped."""
    prepare_environment(token_file)
    temp_dir = make_short_temp_dir()
    os.environ["HOME"] = str(make_home_without_cloud(temp_dir))
    if "--head" in arguments:
        arguments = [*arguments, f"--temp-dir={temp_dir}", f"--dashboard-host={LOOPBACK}"]
    command = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--disable-usage-stats", *arguments]
    os.execv(sys.executable, command)
