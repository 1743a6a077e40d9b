"""`python -m aig` is the `aig` command."""

from aig.cli import main

main()
