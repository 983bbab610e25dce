"""What `./dev dist`, `./dev package` and `./dev image` make. A run of tests builds each once."""

import functools
import os
import subprocess
from pathlib import Path

from .program import ROOT
from .servers import need

LONG = 3600  # seconds for a test that may have to compile everything and fetch a root


@functools.cache
def made_by(command):
    """The file that a command of ./dev makes, which it names in its last line."""
    path = f"{Path(need('MICROMAMBA')).parent}:{os.environ['PATH']}"
    said = subprocess.check_output([ROOT / "dev", command], text=True,
                                   env=os.environ | {"PATH": path})
    return Path(said.splitlines()[-1])


def unpack(archive, folder):
    """Unpack the archive in `folder`, and return the name of the one folder that it holds."""
    folder.mkdir(parents=True)
    subprocess.check_call(["tar", "-xf", archive, "-C", folder])
    top, = folder.iterdir()
    return top.name
