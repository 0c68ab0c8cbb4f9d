"""Files packed for a machine that shares no disk with this one."""

import os
import stat
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from upcard.core.errors import InputError
from upcard.core.files import read_bytes
from upcard.core.memory import bytes_text

MOST_BYTES = 500_000_000


class Parcel(NamedTuple):
    """Each file's place, whether it can be run, and its compressed contents."""

    files: tuple[tuple[str, bool, bytes], ...]

    @classmethod
    def of(cls, paths: Iterable[Path]) -> "Parcel":
        """Pack files, which are named by absolute paths."""
        stats = {path: path.stat() for path in paths}
        if (size := sum(each.st_size for each in stats.values())) > MOST_BYTES:
            largest = max(stats, key=lambda path: stats[path].st_size)
            raise InputError(
                f"the bots' files come to {bytes_text(size)}, and a cluster is sent up to "
                f"{bytes_text(MOST_BYTES)}. The largest is {largest}."
            )
        return cls(
            tuple(
                (
                    place_of(path),
                    bool(each.st_mode & stat.S_IXUSR),
                    zlib.compress(read_bytes(path, most_bytes=MOST_BYTES), 1),
                )
                for path, each in stats.items()
            )
        )

    def unpack(self, root: Path) -> None:
        """Write the files under `root`, where they lie to each other as they did at home."""
        for place, can_run, contents in self.files:
            (path := root / place).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(zlib.decompress(contents))
            path.chmod(0o700 if can_run else 0o600)


def place_of(path: str | Path) -> str:
    """Return where a file or folder of this machine's lies under the root of a parcel."""
    return "/".join(Path(os.path.abspath(path)).parts[1:])  # noqa: PTH100 - links stay as named.
