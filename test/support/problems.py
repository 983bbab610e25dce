"""A problem of every kind, as the daemon's own finders word it."""

import functools
import json
import re
import subprocess

import pytest

from .program import BUILD, ROOT


@functools.cache
def one_of_each_kind():
    """The unit tests bring each kind about, and print it as status gives it."""
    problems, tested = {}, ""
    for source in sorted(ROOT.glob("test/unit/problems/test_*.c")):
        if not (BUILD / "test" / source.stem).exists():
            pytest.skip(f"{source.stem} is not built")
        output = subprocess.check_output(BUILD / "test" / source.stem, cwd=ROOT / "test",
                                         text=True, stderr=subprocess.DEVNULL)
        problems |= {each["kind"]: each for each in map(json.loads, re.findall(r"\{.*", output))}
        tested += source.read_text()
    for source in ROOT.glob("daemon/report/problems/*.c"):
        for family in re.findall(r"(?m)^const struct problem_family (\w+) =", source.read_text()):
            assert f"problem_fixture_check(&{family}," in tested
    return list(problems.values())


def plain(text):
    """Views differ in capitals, in quotation marks around commands, and in where lines break."""
    return " ".join(text.replace('"', "").lower().split())


def unshown(problems, text):
    """The words of the problems that a view's text lacks."""
    return [each[key] for each in problems for key in ("title", "cause", "advice")
            if plain(each[key]) not in plain(text)]
