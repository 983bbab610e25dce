"""Sets up the fake driver of test/fake_cuda for the commands that a `Program` runs."""

import re

import pytest

from .program import BUILD

FAKE = BUILD / "test/fake_cuda"
DIFFICULTY = 2**-17  # suits the fake's speed


def uuid(gpu):
    return "GPU-" + "-".join(f"{gpu:02x}" * size for size in (4, 2, 2, 2, 6))


def store_rates(path, **rates):
    """Rewrites a tuning file, since the fake's even speeds would leave the winners to chance."""
    path.write_text(re.sub(r"(?m)^(\w+_(?:many|one)) \d+$",
                           lambda line: f"{line[1]} {rates.get(line[1], 100_000)}",
                           path.read_text()))


class FakeGpus:
    """Settings are the names that the fake's source gives to rig_text and rig_number.

    `fault` is "error", "crash", "hang", "wrong", "blind", "overflow" or "endless" (a launch finds
    its hits but never ends), from the next launch on. `faulty` keeps it, and `jit_error`, to the
    variants with that in their names.
    """

    def __init__(self, program, count=1, nvml=True, **settings):
        if not (FAKE / "libcuda.so.1").exists():
            pytest.skip("this build is CPU-only")
        self.folder = program.folder / "fake"
        self.folder.mkdir(exist_ok=True)
        program.env["FAKE_CUDA"] = str(self.folder)
        program.env["LD_LIBRARY_PATH"] = f"{FAKE}:{FAKE}/nvml" if nvml else str(FAKE)
        self.set(**{"count": count, "delay": 5000 * count} | settings)

    def set(self, gpu=None, **settings):
        """For one GPU, or for all."""
        for name, value in settings.items():
            (self.folder / "new").write_bytes(value if isinstance(value, bytes) else
                                              str(value).encode())
            (self.folder / "new").rename(self.folder / (name if gpu is None
                                                        else f"gpu{gpu}.{name}"))
