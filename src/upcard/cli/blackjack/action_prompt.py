"""The prompt for an action, which both kinds of drill use."""

from collections.abc import Sequence

from upcard.cli import output
from upcard.cli.prompts import ask

_KEYS = {"stand": "s", "hit": "h", "double": "d", "split": "p", "surrender": "r"}
_KEYS |= {"insure": "y", "decline": "n"}


def ask_for_action(actions: Sequence[str]) -> str:
    """Ask until the reply is one of the actions, or its letter."""
    replies = {reply: action for action in actions for reply in (action, _KEYS[action])}
    prompt = ", ".join(f"{action} ({_KEYS[action]})" for action in actions)
    while True:
        reply = ask(f"{prompt} > ").lower()
        if reply in replies:
            return replies[reply]
        output.show(f"  Here you can {', '.join(actions)}.")
