"""The `unrender` command. It imports nothing slow before it is ready for Ctrl-C."""

import sys

from unrender.cli.process import checked_output, quiet_interrupts
from unrender.errors import UnrenderError
from unrender.installs import needing_full_install


def main() -> None:
    _run(training_only=False)


def launch() -> None:
    _run(training_only=True)


def _run(training_only: bool) -> None:
    with quiet_interrupts():
        from unrender.cli import messages
        from unrender.cli.app import training_app, whole_app

        messages.show_log()
        try:
            with checked_output(), needing_full_install("this command"):
                app = training_app() if training_only else whole_app(sys.argv[1:])
                app()
        except UnrenderError as error:
            messages.error(error)
            sys.exit(1)
