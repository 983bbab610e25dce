"""native_build and native_search, as the build and a developer run them."""

import re
import subprocess
from pathlib import Path

import pytest

from support.program import BUILD

SOURCE = Path(__file__).parents[2] / "cuda/native"
BUILT = BUILD / "cuda/native"
VARIANTS = sorted(path.stem for path in SOURCE.glob("*.schedule"))


def run(command, *arguments):
    return subprocess.run([BUILT / command, *arguments], capture_output=True, text=True)


def build(variant, schedule, folder):
    return run("native_build", variant, schedule, folder / "cubin")


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_schedule_gives_the_same_module_each_time(variant, tmp_path):
    assert build(variant, SOURCE / f"{variant}.schedule", tmp_path).returncode == 0
    shipped = BUILD / f"cuda/kernel/{variant}.cubin"
    assert (tmp_path / "cubin").read_bytes() == shipped.read_bytes()


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_search_makes_a_schedule_quicker_and_the_build_takes_it(variant, tmp_path):
    """With so little time, each round takes its fewest steps, so the result is always the same."""
    search = run("native_search", variant, "1e-9", tmp_path / "schedule")
    clocks = [int(number) for number in re.findall(r"(\d+) clocks", search.stdout)]
    assert search.returncode == 0 and clocks[-1] < clocks[0]
    assert build(variant, tmp_path / "schedule", tmp_path).returncode == 0


@pytest.mark.parametrize("pattern, replacement, reason", [
    (r"Format 1", "Format 2", "not a schedule of format 1"),
    (r"\nh2\.ch9 .*", "", "does not compute this graph"),
    (r"h2\.ch9 ", "h2.chop ", '"h2.chop" is unknown'),
    (r"(?s)(\nh2\.ch9 [^\n]*)(.*)(\nnext_turn)", r"\2\1\3", "cannot read h2.ch9 where it stands"),
], ids=["format", "missing", "unknown", "late"])
def test_a_damaged_schedule_is_refused_with_the_reason(tmp_path, pattern, replacement, reason):
    schedule = tmp_path / "schedule"
    schedule.write_text(re.sub(pattern, replacement, (SOURCE / "sm90_many.schedule").read_text()))
    result = build("sm90_many", schedule, tmp_path)
    assert result.returncode == 1 and str(schedule) in result.stderr and reason in result.stderr
    assert not (tmp_path / "cubin").exists()
