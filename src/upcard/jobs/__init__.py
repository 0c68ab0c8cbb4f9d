"""Starting and resuming runs of every kind, and the other work behind a command."""
