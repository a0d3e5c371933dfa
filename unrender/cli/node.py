"""`unrender node`, which starts one node of a Ray cluster."""

import socket
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from unrender.errors import UnrenderError
from unrender.files import naming
from unrender.installs import require_full_install


def node(
    ip: Annotated[str, typer.Option(help="This machine's address on the cluster's network.")],
    join: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="The head. Without it, be the head.")] = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port that a head listens on.")] = 6379,
    token_file: Annotated[Path, typer.Option(help="A head makes it; copy it to the others.")] = Path(
        "~/.ray/auth_token"
    ),
    cpus: Annotated[int | None, typer.Option(min=0, help="CPUs to offer. By default, all.")] = None,
    object_store_mib: Annotated[int, typer.Option(min=80, help="Memory for weights and batches.")] = 2048,
) -> None:
    """Make this machine a node of a Ray cluster, until Ctrl-C. It listens on the network."""
    require_full_install("ray")
    from unrender.actors.backends.ray.environment import ensure_token
    from unrender.actors.backends.ray.joining import NoListenerError, require_ray_at
    from unrender.actors.backends.ray.node import become_node

    token_file = token_file.expanduser()
    if not join:
        ensure_token(token_file)
    elif not token_file.is_file():
        raise UnrenderError(f"{token_file} does not exist; copy it from the head node")
    if join:
        with naming("--join"), suppress(NoListenerError):  # Ray waits for a head that is still starting
            require_ray_at(join)
    else:
        _require_free(port)
    arguments = [f"--address={join}"] if join else ["--head", f"--port={port}"]
    arguments += [f"--node-ip-address={ip}", f"--object-store-memory={object_store_mib << 20}"]
    become_node(arguments if cpus is None else [*arguments, f"--num-cpus={cpus}"], token_file)


def _require_free(port: int) -> None:
    try:
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(("", port))
    except OSError as error:
        raise UnrenderError(
            f"--port: cannot listen on {port} ({error.strerror}). Redis or another head may have it; choose another."
        ) from None
