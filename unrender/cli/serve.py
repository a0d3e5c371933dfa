"""`unrender serve`."""

import signal
import sys
import threading
import webbrowser
from typing import Annotated

import typer

from unrender.cli import messages
from unrender.cli.flags import ModelPath, Simulations
from unrender.cli.language_flags import given_options
from unrender.cli.loading import load_on_one_thread
from unrender.languages.registry import PICTURE_LANGUAGE
from unrender.search.solver import Solver
from unrender.serve.listener import listen
from unrender.serve.workbench import Workbench


def serve(
    context: typer.Context,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8420,
    language: Annotated[
        str | None,
        typer.Option(metavar="L", help=f"A name or a .py file. By default, the model's, or {PICTURE_LANGUAGE}."),
    ] = None,
    model: ModelPath = None,
    top: Annotated[int, typer.Option(min=1, help="Offer up to this many alternatives.")] = 5,
    simulations: Simulations = None,
    max_upload: Annotated[int, typer.Option(min=1, metavar="MIB", help="The largest file to take, in MiB.")] = 64,
    open_browser: Annotated[bool, typer.Option("--open", help="Open the page in a browser.")] = False,
) -> None:
    """Serve a local page: drop, paste or draw a picture, correct its program, and copy the result."""
    from unrender.serve.server import serving  # here, so that the other commands start without aiohttp

    listener = listen(host, port)
    with listener.socket:
        chosen, policy = load_on_one_thread(language, model, given_options(context))
        workbench = Workbench(Solver(chosen, policy, top=top, simulations=simulations))
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that an upload being read is removed
        with serving(workbench, listener, max_upload) as jobs:
            if not listener.loopback:
                exposure = "anyone who can reach this machine can use the page, with no password or encryption"
                messages.say(f"warning: {host} is not a loopback address: {exposure}", "yellow")
            messages.say(f"Serving the {workbench.language.name} language at {listener.url} (Ctrl-C ends it)")
            if open_browser:  # some browsers do not return until they are closed
                threading.Thread(target=webbrowser.open, args=[listener.url], daemon=True).start()
            jobs.work()
