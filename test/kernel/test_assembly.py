"""The shipped PTX, assembled for each architecture as a user's driver will.

Leaves a table of one hash's instructions, by pipe, in the build folder as kernel-pipes.txt.
"""

import re
import subprocess
from pathlib import Path

import pytest

from kernel import cubin, images
from support.program import BUILD

CARRYLESS = images.files("clmad*.ptx")
SOURCES = [source for source in images.files("*.ptx") if source not in CARRYLESS]
ARCHITECTURES = [61, 70, 75, 80, 86, 89, 90, 100, 120]
COLUMNS = [*cubin.PIPES, "other"]


@pytest.fixture(scope="module")
def ptxas():
    if not SOURCES:
        pytest.skip("this build is CPU-only")
    nvcc = re.search(r"HASHWARP_NVCC:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
    return Path(nvcc).resolve().with_name("ptxas")


@pytest.fixture(scope="module")
def report():
    rows = [["variant", "target", *COLUMNS]]
    yield rows
    (BUILD / "kernel-pipes.txt").write_text("".join(
        f"{name:16}" + "".join(f"{cell:>10}" for cell in cells) + "\n" for name, *cells in rows))


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_the_portable_ptx_asks_for_no_more_than_driver_525_and_pascal(source):
    """ptxas holds the instructions to these two lines, so the test below proves them."""
    text = source.read_text()
    assert "\n.version 8.0\n.target sm_60\n" in text
    assert set(re.findall(r'\.pragma "(.*)"', text)) <= {"nounroll"}


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_no_variant_spills_and_fp32_spares_the_integer_pipe(ptxas, report, tmp_path, architecture):
    target = f"sm_{architecture}"
    if f"'{target}'" not in subprocess.check_output([ptxas, "--help"], text=True):
        pytest.skip(f"this toolkit does not know {target}")
    counts = {}
    for source in SOURCES:
        subprocess.run([ptxas, "--gpu-name", target, "--warn-on-spills", "--warning-as-error",
                        "--warn-on-local-memory-usage", "-o", tmp_path / "out", source], check=True)
        if architecture >= cubin.OLDEST_ARCHITECTURE:
            counts[source.stem] = count = cubin.count_by_pipe((tmp_path / "out").read_bytes())
            report.append([source.stem, target, *(count[column] for column in COLUMNS)])
            assert count["other"] < 30, "an operation of the hash is missing from cubin.PIPES"
    if counts:
        assert counts["fp32_many"]["integer"] <= 1420 and counts["fp32_one"]["integer"] <= 1650


@pytest.mark.parametrize("source", CARRYLESS, ids=lambda path: path.stem)
def test_a_carryless_variant_has_the_multiplications_that_its_name_says(source):
    text = source.read_text()
    assert "\n.version 9.3\n.target sm_80\n" in text
    count = text.count("clmad.")
    if "_all_" in source.stem:
        assert count == 392  # 236 big sigmas, and 156 small ones that depend on the nonce
    else:
        named = int(re.search(r"\d+", source.stem)[0])
        assert named - 2 <= count <= named  # a sigma that is the same in every thread needs none


@pytest.mark.parametrize("architecture", [80, 86, 89, 90, 100, 120])
def test_no_carryless_cubin_spills_and_forty_spare_the_integer_pipe(report, architecture):
    paths = images.files(f"*.sm_{architecture}.cubin")
    if not paths:
        pytest.skip("this build has no ptxas 13.3; see HASHWARP_PTXAS")
    counts = {}
    for path in paths:
        name, code = path.name.split(".")[0], path.read_bytes()
        counts[name] = count = cubin.count_by_pipe(code)
        report.append([name, f"sm_{architecture}", *(count[column] for column in COLUMNS)])
        assert not cubin.LOCAL_MEMORY & set(cubin.operations(code)), f"{name} spills"
        assert count["other"] < 30, "an operation of the hash is missing from cubin.PIPES"
    if architecture == 89:
        assert counts["clmad40_many"]["integer"] <= 1260
        assert counts["clmad40_one"]["integer"] <= 1470
