"""`python -m unrender`."""

from unrender.cli.main import main

main()
