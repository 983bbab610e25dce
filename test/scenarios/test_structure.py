"""Includes point one way, as the table of folders in docs/architecture.md says."""

import re
from fnmatch import fnmatch

import pytest

from support.program import ROOT

pytestmark = pytest.mark.not_sanitized(reason="these tests read the source and run no binary")

INCLUDES = {
    str(path.relative_to(ROOT)): re.findall(r'^#include ["<](.+)[">]', path.read_text(), re.M)
    for folder in ("common", "config", "cuda", "daemon") for path in (ROOT / folder).rglob("*")
    if path.suffix in (".c", ".h", ".cpp", ".cu")}
INPUT_OUTPUT = (r"(uv|microhttpd|unistd|fcntl|dirent|netdb|poll|spawn|pthread|syslog)\.h|"
                r"(curl|sys|arpa|netinet|systemd)/|common/file\.h|daemon/base/(net|database)/")


def part_of(name):
    """The part that a file belongs to: "daemon/sources", "daemon/main" or "common"."""
    return re.match(r"daemon/\w+|\w+", name)[0]


def read_rows():
    """The parts in each row. In a row, `daemon/a/`, `b/` stands for daemon/a and daemon/b."""
    section = (ROOT / "docs/architecture.md").read_text().split("\n## Folders\n")[1]
    rows = []
    for cell in re.findall(r"^\| (`[^|]+)\|", section.split("\n## ")[0], re.M):
        parent = "daemon/" if cell.startswith("`daemon/") else ""
        rows.append([part_of(parent + name.removeprefix(parent))
                     for name in re.findall(r"`([^`]+)`", cell)])
    return rows


ROWS = read_rows()


def users_of(pattern):
    return {name for name, used in INCLUDES.items()
            if any(re.match(pattern, each) for each in used)}


def reached_from(name):
    """All that a file includes, itself or through the project's headers."""
    reached, waiting = set(), [name]
    while waiting:
        new = set(INCLUDES.get(waiting.pop(), ())) - reached
        reached |= new
        waiting += new
    return reached


def with_input_output(pattern):
    """Of the files that match, those that reach I/O, each with the headers by which it does."""
    names = [name for name in INCLUDES if fnmatch(name, pattern)]
    assert names, f"no file matches {pattern}"
    return {name: headers for name in names
            if (headers := [each for each in reached_from(name) if re.match(INPUT_OUTPUT, each)])}


def test_the_table_names_each_folder_once():
    assert sorted(sum(ROWS, [])) == sorted(set(map(part_of, INCLUDES)))


@pytest.mark.parametrize("index", range(len(ROWS)), ids=["+".join(row) for row in ROWS])
def test_a_row_includes_only_from_the_rows_below_it(index):
    below = sum(ROWS[index + 1:], [])
    assert not [f"{name} includes {each}"
                for name, used in INCLUDES.items() if part_of(name) in ROWS[index]
                for each in used
                if each in INCLUDES and part_of(each) not in (part_of(name), *below)]


@pytest.mark.parametrize("pattern", [
    "daemon/chain/*", "daemon/mining/[!d]*", "daemon/sources/stratum1/*",
    "daemon/sources/stratum2/*", "daemon/blocks/block_store.*", "daemon/blocks/block_submitter.*",
    "daemon/blocks/block_follower.*"])
def test_chains_scheduling_and_protocols_include_no_input_or_output(pattern):
    assert not with_input_output(pattern)


def test_one_file_does_all_input_and_output_for_nodes():
    assert list(with_input_output("daemon/sources/node/*")) == ["daemon/sources/node/node_http.c"]


def test_libraries_stay_where_they_belong():
    assert users_of(r"cuda\.h") == {"cuda/nvidia/driver.h"}
    assert {name for name in users_of("cuda/") if name.startswith("daemon")} == {
        "daemon/commands/worker.c"}
    assert all(name.startswith("daemon/") for name in users_of(r"uv\.h|jansson\.h"))
    assert all(name.startswith(("daemon/", "config/")) for name in users_of("curl/"))
    assert all(name.startswith("daemon/base/database/") for name in users_of(r"sqlite3\.h"))


def test_only_the_import_knows_the_files_of_earlier_releases():
    assert [name for name in INCLUDES if re.search(
        r"(lifetime|notices)\.json|(blocks|block-states)\.jsonl", (ROOT / name).read_text())] == [
        "daemon/blocks/import.c"]
