"""bundle.py TREE LIBRARIES PATCHELF: puts the libraries that TREE/bin/hashwarp loads into
TREE/lib/hashwarp, and writes their notices. LIBRARIES is the conda environment that they come from.

Each library gets a name of our own, such as libhashwarp-ssl.so.3. The loader goes by names, so
LD_LIBRARY_PATH cannot put an older library in the place of ours, and a driver that asks for
libssl.so.3 still gets the system's.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

Package = dict[str, Any]  # a record of conda-meta/

GLIBC = re.compile(r"(lib(c|m|dl|rt|pthread|resolv|util)|ld-linux-x86-64)\.so\.\d+")
OLDEST_GLIBC = (2, 28)
# These are compiled into the program, so no library leads to them.
HEADER_ONLY = ["tomlplusplus"]
NOTICE = """\
The libraries in lib/hashwarp are conda-forge's builds of the packages below. They were stripped and
renamed, and their code is unchanged. toml++ is compiled into the program. So are parts of GCC's
runtime libraries, under the GCC Runtime Library Exception.

Each folder here holds a package's licence. Where the licence is the LGPL, the folder's "recipe" has
the address and checksum of the source, and the patches and commands that built it. You may replace
any of these libraries: give yours the same file name.

"""


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def own_name(name: str) -> str:
    return "libhashwarp-" + name.removeprefix("lib")


def check_glibc(file: Path) -> None:
    versions = re.findall(r"Name: GLIBC_(\d+)\.(\d+)", output("readelf", "--version-info", file))
    newest = max((int(major), int(minor)) for major, minor in versions)
    if newest > OLDEST_GLIBC:
        sys.exit(f"{file.name} needs glibc {newest[0]}.{newest[1]}; pin an older build of it")


def bundle(program: Path, folder: Path, libraries: Path, patchelf: str) -> set[str]:
    """Copy and rename all that `program` loads, and return the libraries' usual names."""
    folder.mkdir(parents=True)
    bundled: set[str] = set()
    waiting = [program]
    while waiting:
        file = waiting.pop()
        check_glibc(file)
        changes = [] if file == program else ["--set-soname", file.name]
        for name in output(patchelf, "--print-needed", file).split():
            if GLIBC.fullmatch(name):
                continue
            changes += ["--replace-needed", name, own_name(name)]
            if name not in bundled:
                bundled.add(name)
                waiting.append(copy := folder / own_name(name))
                shutil.copyfile(libraries / "lib" / name, copy)
                output("strip", "--strip-unneeded", "--remove-section=.comment", copy)
        output(patchelf, *changes, file)
        # This is a RUNPATH. Unlike an RPATH, it is not searched for what the driver loads.
        output(patchelf, "--set-rpath",
               "$ORIGIN/../lib/hashwarp" if file == program else "$ORIGIN", file)
    return bundled


def packages_of(names: set[str], libraries: Path) -> list[Package]:
    files = {str((libraries / "lib" / name).resolve().relative_to(libraries)) for name in names}
    records = sorted(libraries.glob("conda-meta/*.json"))
    installed = [json.loads(path.read_text()) for path in records]
    return [package for package in installed
            if package["name"] in HEADER_ONLY or files.intersection(package["files"])]


def write_notices(packages: list[Package], folder: Path) -> None:
    pins = Path(__file__).with_name("libraries.txt").read_text().splitlines()
    rows = []
    for package in packages:
        name, licence = package["name"], package["license"]
        if (pin := f"{name}={package['version']}={package['build']}") not in pins:
            sys.exit(f"hashwarp loads a library of {name}; add {pin} to libraries.txt")
        info = Path(package["extracted_package_dir"]) / "info"
        if licence != "blessing":  # SQLite is in the public domain, and has no licence's text
            shutil.copytree(info / "licenses", folder / name)
        if "LGPL" in licence:
            shutil.copytree(info / "recipe", folder / name / "recipe")
        rows.append(f"{name:16}{package['version']:10}{package['build']:15}{licence}\n")
    (folder / "README").write_text(NOTICE + "".join(rows))


def main(tree: Path, libraries: Path, patchelf: str) -> None:
    names = bundle(tree / "bin/hashwarp", tree / "lib/hashwarp", libraries, patchelf)
    write_notices(packages_of(names, libraries), tree / "share/doc/hashwarp/third-party")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve(), sys.argv[3])
