"""A machine of a test's own: namespaces for all that it could change, and a root in memory.

    with Machine(folder, root) as machine:   # `root` is from support.roots, and stays as it was
        machine.run("hashwarp", "--version")

While the block lasts, the test's thread is in the machine's network, which has only loopback. So
the pools, nodes and clients that the test starts there can reach the machine, and nothing else can.
"""

import contextlib
import ctypes
import fcntl
import os
import socket
import struct
import subprocess
from pathlib import Path

import pytest

from .program import PATIENCE, wait_for

NAMESPACES = ["unshare", "--pid", "--fork", "--kill-child", "--mount", "--net", "--cgroup", "--uts",
              "--ipc"]
NOBODY = 65534

# Without a root to start from, the machine gets this one's /usr, read-only. The kernel's settings
# are read-only too, except those of the machine's own network.
BOOT = r"""
set -e
folder=$1 base=$2
shift 2
mount -t tmpfs -o mode=755 none "$folder/memory"
cd "$folder/memory"
mkdir root changes work
if [ "$base" ]; then
    mount -t overlay -o "lowerdir=$base,upperdir=changes,workdir=work" none root
    cd root
else
    mount --bind root root
    cd root
    mkdir -p usr etc proc sys dev run tmp var/lib var/log var/cache
    for link in bin sbin lib lib64; do ln -s "usr/$link" "$link"; done
    mount --bind -o ro /usr usr
    mount -t tmpfs -o mode=755 none usr/local
    cp -a /etc/ld.so.cache /etc/alternatives etc
    echo root:x:0:0::/:/bin/sh >etc/passwd
    echo root:x:0: >etc/group
fi
cp -R "$folder/files/." .
mkdir -p old mnt
mount --bind "$folder/shared" mnt
mount -t proc none proc
mount --bind proc/sys/net proc/sys/net
mount --rbind proc/sys proc/sys
mount -o remount,bind,ro proc/sys
mount -t sysfs -o ro none sys
mount -t cgroup2 none sys/fs/cgroup
mount -t tmpfs -o mode=755 none dev
cp -a /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty dev
mkdir -m 1777 dev/pts dev/shm
mount -t devpts -o newinstance,ptmxmode=666 none dev/pts
ln -s pts/ptmx /proc/self/fd dev
pivot_root . old
umount -l /old
mount --make-rshared /
: >/mnt/booted
exec env -i container=test "$@"
"""

SYSTEMD = ["/lib/systemd/systemd", "--unit=test.target"]
# These keep systemd from starting anything but what a test asks for.
ALONE = "[Unit]\nDefaultDependencies=no\n"
SYSTEMD_FILES = {
    "/etc/machine-id": "1" * 32 + "\n",
    "/etc/systemd/system/test.target": ALONE,
    "/etc/systemd/system/sysinit.target": ALONE,
    "/etc/systemd/system/systemd-tmpfiles-setup.service": "",
    "/etc/systemd/system/hashwarp.service.d/alone.conf":
        ALONE + "[Service]\nStandardError=append:/mnt/hashwarp.log\nStandardOutput=null\n",
    "/etc/systemd/system/hashwarp-devices.service.d/alone.conf":
        ALONE + "[Service]\nStandardOutput=null\n",
}


def join_network(file):
    assert ctypes.CDLL(None).setns(file.fileno(), 0) == 0


def raise_loopback():
    set_flags, up = 0x8914, 1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


def write(path, contents, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    path.chmod(mode)


def cgroup_hierarchy():
    """Where cgroup2 is mounted. The test is skipped unless it may make a machine."""
    mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
    hierarchy = next((Path(mount[1]) for mount in mounts if mount[2] == "cgroup2"), None)
    if (not hierarchy or not os.access(hierarchy, os.W_OK)
            or subprocess.run([*NAMESPACES, "true"], stderr=subprocess.DEVNULL).returncode):
        pytest.skip("namespaces or cgroups are refused")
    return hierarchy


class Machine:
    """The folder `shared` is /mnt inside. The logs in it are printed at the end.

    What is in the folder `files` before the start is laid over the root, which must have umount.
    """

    def __init__(self, folder, root=None, systemd=False):
        self.cgroup = cgroup_hierarchy() / folder.name
        self.folder, self.root, self.has_systemd = folder / "machine", root, systemd
        self.files, self.shared = self.folder / "files", self.folder / "shared"
        for each in (self.files, self.shared, self.folder / "memory"):
            each.mkdir(parents=True)
        self.shared.chmod(0o1777)
        for path, text in SYSTEMD_FILES.items() if systemd else ():
            write(self.files / path[1:], text)

    def __enter__(self):
        with contextlib.ExitStack() as undo:
            self.cgroup.mkdir()
            undo.callback(wait_for, self._remove_cgroup, "the machine's processes to end")
            undo.callback(self._print_logs)
            outer = undo.enter_context(subprocess.Popen(
                ["sh", "-c", 'echo $$ >"$0" && exec "$@"', self.cgroup / "cgroup.procs",
                 *NAMESPACES, "sh", "-c", BOOT, "boot", self.folder, self.root or "",
                 *(SYSTEMD if self.has_systemd else ["/bin/sh", "-c", "sleep infinity & wait"])]))
            undo.callback(outer.kill)
            wait_for(lambda: outer.poll() or (self.shared / "booted").exists(), "the machine")
            assert not outer.poll(), "the machine did not start"
            self.pid = int(Path(f"/proc/{outer.pid}/task/{outer.pid}/children").read_text())
            if self.has_systemd:
                wait_for(self.path("/run/systemd/private").exists, "systemd")
            undo.callback(join_network, undo.enter_context(open("/proc/thread-self/ns/net")))
            join_network(undo.enter_context(open(f"/proc/{self.pid}/ns/net")))
            raise_loopback()
            self._undo = undo.pop_all()
        return self

    def __exit__(self, *_):
        self._undo.close()

    def _remove_cgroup(self):
        return not subprocess.run(["find", self.cgroup, "-depth", "-type", "d", "-delete"],
                                  stderr=subprocess.DEVNULL).returncode

    def _print_logs(self):
        for log in sorted(self.shared.glob("*.log")):
            print(f"--- {log.name}\n{log.read_text(errors='replace')[-6000:]}")

    def path(self, path):
        """Where a file of the machine is found from outside."""
        return Path(f"/proc/{self.pid}/root{path}")

    def write(self, path, contents, mode=0o644):
        write(self.path(path), contents, mode)

    def command(self, *command, user=0, env=None):
        """What runs `command` inside, with no variables but the PATH and `env`."""
        env = {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"} | (env or {})
        # systemd lets no process join the cgroup that it started in, so this one is made for them.
        (cgroup := self.cgroup / "visitors").mkdir(exist_ok=True)
        return list(map(str, [
            "sh", "-c", 'echo $$ >"$0" && exec "$@"', cgroup / "cgroup.procs",
            "nsenter", "--all", "--root", "--wd", f"--setuid={user}", f"--setgid={user}",
            f"--target={self.pid}", "env", "-i", *(f"{name}={env[name]}" for name in env),
            *command]))

    def run(self, *command, status=0, timeout=PATIENCE, input="", **options):
        """Run a command to its end, check its exit status, and return all that it printed."""
        done = subprocess.run(self.command(*command, **options), input=input, text=True,
                              timeout=timeout, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert status in (None, done.returncode), f"{command}: {done.returncode}\n{done.stdout}"
        return done.stdout.strip()

    def start(self, log, *command, **options):
        """Start a command that ends with the machine at the latest, and writes to `log`.log."""
        with (self.shared / f"{log}.log").open("ab") as file:
            return subprocess.Popen(self.command(*command, **options), stdin=subprocess.DEVNULL,
                                    stdout=file, stderr=file, start_new_session=True)

    def unit(self, name):
        """A property of hashwarp.service."""
        return self.run("systemctl", "show", "--value", "-p", name, "hashwarp")
