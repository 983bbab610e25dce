"""Sets up test/fake_system, which makes calls hang or fail, for a `Program`'s commands."""

import contextlib

from .program import BUILD, wait_for


class FakeSystem:
    """Every host name is 127.0.0.1 under it, and no resolver is asked."""

    def __init__(self, program):
        self.folder = program.folder / "system"
        self.folder.mkdir()
        program.env["FAKE_SYSTEM"] = str(self.folder)
        program.env["LD_PRELOAD"] = str(BUILD / "test/libfake_system.so")

    def set(self, **settings):
        """`resolver_error` is what getaddrinfo returns, and `asleep` the seconds of a suspend."""
        for name, value in settings.items():
            (self.folder / "new").symlink_to(str(value))
            (self.folder / "new").rename(self.folder / name)

    def hang(self, call, part):
        """Make `call` hang when `part` is in its path or name. "disk" is every call on a file."""
        self.set(**{call: part})

    def wait_hung(self, call):
        wait_for((self.folder / f"{call}.reached").is_symlink, f"a call of {call}")

    def release(self, call):
        (self.folder / call).unlink()
        with contextlib.suppress(FileNotFoundError):
            (self.folder / f"{call}.reached").unlink()

    def fail(self, call, part):
        """Make "pwrite64" find the disk full, or "fdatasync" fail, when `part` is in its path."""
        self.set(**{f"fail_{call}": part})

    def mend(self, call):
        (self.folder / f"fail_{call}").unlink()
