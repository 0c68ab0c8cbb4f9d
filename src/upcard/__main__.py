"""`python -m upcard`: the `upcard` command."""

from upcard.cli.app import main

if __name__ == "__main__":
    main()
