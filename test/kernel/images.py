"""The images that the build has embedded. Files of an earlier build may lie beside them."""

import re
from pathlib import Path

from support.program import BUILD

LISTING = BUILD / "cuda/kernel/images.inc"


def files(pattern):
    """There are none in a CPU-only build."""
    paths = map(Path, re.findall(r'"(.*)"', LISTING.read_text() if LISTING.exists() else ""))
    return [path for path in paths if path.match(pattern)]
