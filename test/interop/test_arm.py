"""The source, cross-compiled for aarch64 and run under qemu.

Needs $MMDEBSTRAP, g++-aarch64-linux-gnu and qemu-user. It compiles in build-arm/.
"""

import os
import re
import shutil
import subprocess

import pytest

from support.program import ROOT
from support.release import LONG
from support.roots import debian
from support.servers import need

pytestmark = pytest.mark.timeout(LONG)

BUILD = ROOT / "build-arm"
UNIT_TESTS = [path.stem for path in (ROOT / "test/unit").rglob("test_*.c")]

# hashwarp starts itself again, so the kernel must know to give ARM programs to qemu. Since Linux
# 6.7 that can be set for one user namespace, and an older kernel refuses the mount.
OWN_FORMATS = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
MOUNT = "mount -t binfmt_misc none /proc/sys/fs/binfmt_misc"
REGISTER = r"printf %s ':arm:M:18:\xb7\x00::'$0: >/proc/sys/fs/binfmt_misc/register"


@pytest.fixture(scope="module")
def sysroot():
    """Debian 12's aarch64 builds of the libraries that ./dev installs."""
    lists = re.search(r"build_packages=\((.*?)\)", (ROOT / "dev").read_text(), re.S)[1]
    root = debian(12, "libcmocka-dev", "libstdc++-12-dev", *re.findall(r"lib\S+-dev", lists),
                  variant="extract", architecture="arm64")
    for link in (root / "usr/lib").rglob("*.so"):
        if link.is_symlink() and (target := os.readlink(link)).startswith("/"):
            link.unlink()
            link.symlink_to(os.path.relpath(f"{root}{target}", link.parent))
    return root


@pytest.fixture(scope="module")
def emulated(sysroot):
    """A function that runs a command which may start ARM programs, once those are built."""
    qemu, compiler = need("qemu-aarch64"), need("aarch64-linux-gnu-g++")
    if subprocess.run([*OWN_FORMATS, MOUNT], stderr=subprocess.DEVNULL).returncode:
        pytest.skip("a user namespace may not have its own binfmt_misc")
    settings = {"QEMU_LD_PREFIX": str(sysroot), "PKG_CONFIG_SYSROOT_DIR": str(sysroot),
                "PKG_CONFIG_LIBDIR": f"{sysroot}/usr/lib/aarch64-linux-gnu/pkgconfig",
                "ASAN_OPTIONS": "detect_leaks=0"}  # the search for leaks needs ptrace

    def run(*command, env=os.environ):
        script = f'{MOUNT}; {REGISTER}; exec "$@"'
        done = subprocess.run([*OWN_FORMATS, script, qemu, *map(str, command)],
                              env=env | settings, text=True, stdout=subprocess.PIPE)
        assert done.returncode == 0, done.stdout
        return done.stdout

    run("cmake", "-S", ROOT, "-B", BUILD, "-G", "Ninja", "-DHASHWARP_TESTS=ON",
        "-DHASHWARP_WERROR=ON", "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64",
        f"-DCMAKE_SYSROOT={sysroot}",
        f"-DCMAKE_C_COMPILER={compiler.removesuffix('++')}cc", f"-DCMAKE_CXX_COMPILER={compiler}",
        f"-DCMAKE_CROSSCOMPILING_EMULATOR={qemu}", "-DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER")
    return run


def build(emulated, *targets):
    emulated("cmake", "--build", BUILD, "--parallel", os.cpu_count(), "--target", *targets)


def test_the_demo_runs(hashwarp, emulated):
    build(emulated, "hashwarp")
    assert "CUDA" in emulated(BUILD / "hashwarp", "--version") or not shutil.which("nvcc")
    assert "The pool checked and accepted" in emulated(
        BUILD / "hashwarp", "demo", "--seconds", 5, env=hashwarp.env)


def test_the_unit_tests_pass_and_cover_the_sha2_instructions(emulated):
    build(emulated, *UNIT_TESTS)
    assert f"0 tests failed out of {len(UNIT_TESTS)}\n" in emulated(
        "ctest", "--test-dir", BUILD, "--output-on-failure", "--parallel", os.cpu_count(),
        "-R", f"^({'|'.join(UNIT_TESTS)})$")
    assert "scanner armv8-sha2" in emulated(BUILD / "test/test_scanner")
