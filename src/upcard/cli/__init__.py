"""The `upcard` command: each module parses, calls the library and prints."""
