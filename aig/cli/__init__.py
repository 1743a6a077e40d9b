"""The `aig` command: one thin module per subcommand."""
