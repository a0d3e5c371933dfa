"""`unrender node`, which starts one node of a Ray cluster."""

from pathlib import Path
from typing import Annotated

import typer

from unrender.errors import UnrenderError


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
    from unrender.actors.backends.ray.environment import ensure_token
    from unrender.actors.backends.ray.node import become_node

    token_file = token_file.expanduser()
    if not join:
        ensure_token(token_file)
    elif not token_file.is_file():
        raise UnrenderError(f"{token_file} does not exist; copy it from the head node")
    arguments = [f"--address={join}"] if join else ["--head", f"--port={port}"]
    arguments += [f"--node-ip-address={ip}", f"--object-store-memory={object_store_mib << 20}"]
    become_node(arguments if cpus is None else [*arguments, f"--num-cpus={cpus}"], token_file)
