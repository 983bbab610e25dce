"""Debian roots and conda-forge's programs, fetched once into $HASHWARP_ROOTS or build-roots/.

A test that needs one is skipped unless $MMDEBSTRAP or $MICROMAMBA names the program to fetch it.
"""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

from .program import ROOT
from .servers import need

CACHE = Path(os.environ.get("HASHWARP_ROOTS", ROOT / "build-roots")).resolve()
RELEASES = {11: "bullseye", 12: "bookworm", 13: "trixie"}


def cached(name, recipe, make):
    """The folder that `make(folder)` fills. A changed recipe gets a new one."""
    folder = CACHE / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:8]}"
    if not (done := folder.with_suffix(".done")).exists():
        shutil.rmtree(folder, ignore_errors=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        make(folder)
        done.touch()
    return folder


def debian(release, *packages, variant="apt", architecture="amd64"):
    """A root with Debian's essential packages, apt and `packages`."""
    program = need("MMDEBSTRAP")
    options = [f"--variant={variant}", f"--architectures={architecture}", "--skip=check/qemu",
               f"--include={','.join(packages)}", RELEASES[release]]
    return cached(RELEASES[release], options,
                  lambda folder: subprocess.check_call([program, "--quiet", *options, folder]))


def conda_forge(*packages):
    """The folder with the programs of `packages`."""
    program = need("MICROMAMBA")
    return cached("conda", packages, lambda folder: subprocess.check_call(
        [program, "create", "--quiet", "--yes", "--override-channels", "--channel", "conda-forge",
         "--prefix", folder, *packages])) / "bin"
