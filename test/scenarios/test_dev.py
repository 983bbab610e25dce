"""How ./dev gets nvcc, with stand-ins for the programs that install and build."""

import shutil
import subprocess
from pathlib import Path

import pytest

from support.program import PATIENCE, ROOT

pytestmark = pytest.mark.not_sanitized(reason="it runs no binary of ours")

TOOLS = "bash env dirname grep sed awk head rm mkdir cp nproc".split()
TOOLKIT = "Inst nvidia-cuda-dev (12.4.1-2 x)\nInst nvidia-cuda-toolkit (12.4.1-2 x)"
CONDA = """[[ $1 != search ]] || { echo '{"url": "the-address"}'; exit; }
while [[ $1 != --prefix ]]; do shift; done; mkdir -p "$2/bin"; cp "${NEW_NVCC%/*}"/* "$2/bin\""""


class Machine:
    """A checkout on a machine that has a driver, and a toolkit that is too old."""

    def __init__(self, folder):
        self.folder, self.checkout = folder, folder / "my checkout"
        (self.checkout / "cuda").mkdir(parents=True)
        for name in ("dev", "cuda/fetch_nvcc.sh"):
            shutil.copy(ROOT / name, self.checkout / name)
        self.add("my checkout/build/hashwarp", 'echo "mining with $*" >&2')
        self.add("old/bin/nvcc", "echo release 11.8")
        self.add("new/bin/nvcc", "echo release 13.0")
        self.add("new/bin/ptxas", "echo release 13.3")
        self.add("bin/cmake")
        self.add("bin/nvidia-smi")
        self.add("bin/dpkg-query", "printf installed")
        self.add("bin/sudo", 'exec "$@"')
        self.offer("Inst nvidia-cuda-toolkit (11.8.89-5 x)")
        for name in TOOLS:
            (folder / "bin" / name).symlink_to(shutil.which(name))

    def add(self, name, script=""):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'#!/bin/bash\necho "{path.name} $*" >>"$CALLS"\n{script}\n')
        path.chmod(0o755)

    def offer(self, plan):
        self.add("bin/apt-get", f"[[ $1 == -qq ]] || echo '{plan}'")

    def demo(self, *flags, toolkit="old"):
        """Run the demo, and keep its status, what it said and the commands that it ran."""
        (calls := self.folder / "calls").write_text("")
        done = subprocess.run(
            [self.checkout / "dev", "demo", *flags], capture_output=True, text=True,
            timeout=PATIENCE, env={"PATH": self.folder / "bin", "CALLS": calls,
                                   "CUDAToolkit_ROOT": self.folder / toolkit,
                                   "NEW_NVCC": self.folder / "new/bin/nvcc"})
        self.status, self.said, self.calls = done.returncode, done.stderr, calls.read_text()


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize("conda", ["micromamba", "mamba", "conda"])
def test_nvcc_comes_from_conda_forge_once(machine, conda):
    machine.add(f"bin/{conda}", CONDA)
    for is_first in (True, False):
        machine.demo("--seconds", "1")
        assert machine.status == 0 and machine.said.endswith("mining with demo --seconds 1\n")
        assert f"-DHASHWARP_NVCC={machine.checkout}/build-cuda/toolkit/bin/nvcc" in machine.calls
        assert ("--channel conda-forge" in machine.calls) == is_first
        assert ("fetching nvcc" in machine.said) == is_first and "install -y" not in machine.calls


def test_a_distribution_with_cuda_12_comes_before_conda_forge(machine):
    machine.add("bin/conda", CONDA)
    machine.offer(TOOLKIT)
    machine.demo()
    assert "--no-remove nvidia-cuda-toolkit" in machine.calls
    assert "fetching nvcc" not in machine.said
    assert "-DHASHWARP_NVCC=/usr/bin/nvcc" in machine.calls and "fetching" in machine.said


@pytest.mark.parametrize("change", ["Inst libcuda1 (550 x)", "Inst libnvidia-compute-535 (535 x)",
                                    "Remv nvidia-driver-580 [580]"])
def test_a_toolkit_that_would_touch_the_driver_is_passed_over(machine, change):
    machine.add("bin/conda", CONDA)
    machine.offer(f"{change}\n{TOOLKIT}")
    machine.demo()
    assert f"would touch the driver ({change.split()[1]})" in machine.said
    assert "install -y" not in machine.calls and "conda create" in machine.calls


def test_with_no_source_the_first_and_last_words_are_cpu_only_and_the_fix(machine):
    machine.demo()
    first, last = machine.said.split("mining with demo\n")
    assert machine.status == 0 and first == last and "this build is CPU-only" in first
    assert last.endswith("bin/micromamba && ./dev demo\n")
    machine.demo("--fetch-cuda")
    assert machine.status == 1 and "cmake" not in machine.calls


def test_a_fetch_that_was_cut_short_is_not_used_and_is_done_again(machine):
    machine.add("bin/conda", CONDA + "; exit 1")
    machine.demo()
    assert "CPU-only: nvcc could not be fetched" in machine.said
    assert "HASHWARP_NVCC" not in machine.calls
    machine.add("bin/conda", CONDA)
    machine.demo()
    assert "conda create" in machine.calls and "CPU-only" not in machine.said


def test_ptxas_is_fetched_once_for_a_toolkit_that_lacks_it_and_is_never_a_need(machine):
    machine.add("middle/bin/nvcc", "echo release 13.0")
    machine.add("middle/bin/ptxas", "echo release 13.0")
    machine.demo(toolkit="middle")
    assert machine.status == 0 and "ptxas 13.3 could not be fetched" in machine.said
    machine.add("bin/conda", CONDA + "; exit 1")
    machine.demo(toolkit="middle")
    assert machine.status == 0 and "-DHASHWARP_PTXAS" not in machine.calls
    machine.add("bin/conda", CONDA)
    machine.demo("--no-fetch-cuda", toolkit="middle")
    assert "conda" not in machine.calls
    for is_first in (True, False):
        machine.demo(toolkit="middle")
        assert ("ptxas the-address" in machine.calls) == is_first
        assert f"-DHASHWARP_PTXAS={machine.checkout}/build-cuda/ptxas/bin/ptxas" in machine.calls
        assert "HASHWARP_NVCC" not in machine.calls


@pytest.mark.parametrize("flags, toolkit, has_driver, fetches, is_cpu_only", [
    ([], "new", True, False, False), (["--fetch-cuda"], "new", True, True, False),
    (["--no-fetch-cuda"], "old", True, False, True), ([], "old", False, False, True),
    (["--fetch-cuda"], "old", False, True, False)])
def test_a_fetch_needs_a_driver_and_no_toolkit_unless_a_switch_decides(
        machine, flags, toolkit, has_driver, fetches, is_cpu_only):
    if not has_driver:
        if Path("/proc/driver/nvidia").exists():
            pytest.skip("this machine has a driver")
        (machine.folder / "bin/nvidia-smi").unlink()
    machine.add("bin/conda", CONDA)
    machine.demo(*flags, toolkit=toolkit)
    assert machine.status == 0 and "hashwarp demo\n" in machine.calls
    assert ("conda create" in machine.calls, "CPU-only" in machine.said) == (fetches, is_cpu_only)
