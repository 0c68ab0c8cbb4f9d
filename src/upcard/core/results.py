"""Results as the JSON that commands print."""

import dataclasses
from pathlib import Path
from typing import Any


def json_of(result: Any) -> dict[str, Any]:
    """Return a dataclass's fields, with each path as absolute text."""
    fields = dataclasses.asdict(result)
    return {k: str(v.absolute()) if isinstance(v, Path) else v for k, v in fields.items()}
