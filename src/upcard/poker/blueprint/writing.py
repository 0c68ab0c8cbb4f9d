"""Writing a blueprint's file, of any format. `docs/formats.md` describes them."""

import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from upcard.runtime.files import write_atomic


def write_blueprint_file(path: Path, notes: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
    """Write named arrays, and notes as JSON, atomically."""
    packed = io.BytesIO()
    np.savez_compressed(packed, notes=np.array(json.dumps(notes)), **arrays)
    write_atomic(path, packed.getvalue())
