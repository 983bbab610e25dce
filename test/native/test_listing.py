"""The machine code's cubins, as NVIDIA's tools and drivers read them."""

import re
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from kernel import images

CUBINS = images.files("sm90_*.cubin")
pytestmark = pytest.mark.parametrize("cubin", CUBINS, ids=lambda path: path.stem)


def without_aliases(line):
    """nvdisasm writes some numbers with a sign, and names an IMAD after what it amounts to."""
    line = re.sub(r"-0x\w+", lambda number: hex(int(number[0], 16) % 2**32), line.strip())
    return re.sub(r"IMAD\.(SHL|IADD|MOV)", "IMAD", line).replace("+0x0]", "]")


def test_nvdisasm_shows_each_instruction_that_the_encoder_was_given(cubin):
    nvdisasm = shutil.which("nvdisasm") or pytest.skip("nvdisasm is missing")
    text = subprocess.run([nvdisasm, "--print-code", cubin], capture_output=True, text=True,
                          check=True).stdout
    for label, address in re.findall(r"(\.L_x_\d+):\s+/\*(\w+)\*/", text):
        text = text.replace(f"`({label})", hex(int(address, 16)))
    shown = {int(address, 16) // 16: without_aliases(line)
             for address, line in re.findall(r"/\*([0-9a-f]{4})\*/(.*);", text)}
    for index, line in enumerate(Path(f"{cubin}.txt").read_text().splitlines()):
        if index in shown or not line.startswith("CLMAD"):  # nvdisasm 13.2 leaves these out
            assert shown.get(index) == without_aliases(line).replace("BRA PT, ", "BRA "), index


def test_the_container_is_that_of_cuda_12_0_whichever_toolkit_built_it(cubin):
    """The numbers are those of a cubin that ptxas 12.0.76 made for sm_90."""
    header = cubin.read_bytes()[:64]
    assert header[:16] == b"\x7fELF\x02\x01\x01\x33\x07" + bytes(7)
    assert struct.unpack_from("<2HI", header, 16) == (2, 190, 120)  # type, machine and version
    assert struct.unpack_from("<I", header, 48) == (0x5a055a,)  # flags
