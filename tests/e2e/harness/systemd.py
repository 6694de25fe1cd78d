"""A fresh Debian under a real systemd, in namespaces of its own. Needs root."""

import fcntl
import hashlib
import os
import re
import shutil
import subprocess
from pathlib import Path

from .program import program
from .tools import require, run, unavailable
from .waiting import wait_until

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "kernelfarm/roots"
BOOT_SCRIPT = Path(__file__).with_name("boot-systemd.sh")


def build_package(folder):
    """Packs the build that the program under test belongs to, and returns the .deb."""
    require("cpack", "dpkg-shlibdeps", "file")
    run("cpack", "-G", "DEB", "-B", folder, cwd=program().parents[1])
    return next(folder.glob("*.deb"))


def names_in(relations):
    """The packages in a field such as Depends, and of alternatives the first."""
    return re.findall(r"(?:^|,)\s*([\w.+-]+)", relations)


def packages_wanted_by(deb):
    """What it depends on or recommends."""
    fields = run("dpkg-deb", "--show", "--showformat=${Depends}, ${Recommends}", deb)
    # debootstrap takes no virtual names, so each gives way to what provides it on this machine.
    installed = run("dpkg-query", "--show", "--showformat=${Package} ${Provides}\\n")
    provided = {}
    for package, _, provides in (line.partition(" ") for line in installed.splitlines()):
        provided |= dict.fromkeys(names_in(provides), package)
    real = {line.split()[0] for line in installed.splitlines()}
    return [name if name in real else provided.get(name, name) for name in names_in(fields)]


def apt_source():
    """This machine's release, and the mirror that apt takes it from."""
    release = re.search(r"VERSION_CODENAME=(\w+)", Path("/etc/os-release").read_text())[1]
    mirrors = run("apt-get", "indextargets", "--format", "$(REPO_URI)", f"Release: {release}")
    if not mirrors:
        unavailable(f"apt has no lists for {release}: run apt-get update")
    return release, mirrors.split()[0]


def base_root(packages):
    """A minimal root with systemd and `packages`. The first call on a machine makes it."""
    require("debootstrap", "eatmydata")
    if os.geteuid() != 0:
        unavailable("only root can make and boot a Debian root")
    release, mirror = apt_source()
    include = ",".join(sorted({"systemd", "dbus", "libeatmydata1", *packages}))
    root = CACHE / f"{release}-{hashlib.sha256(include.encode()).hexdigest()[:12]}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not root.exists():
            partial = CACHE / "partial"
            shutil.rmtree(partial, ignore_errors=True)
            # What debootstrap mounts ends with its namespace, even if it is killed.
            bootstrap = ["unshare", "--mount", "eatmydata", "debootstrap", "--variant=minbase"]
            run(*bootstrap, f"--include={include}", release, partial, mirror)
            shutil.rmtree(partial / "var/cache/apt/archives")
            partial.rename(root)
    return root


def own_cgroup():
    mounts = run("findmnt", "--noheadings", "--list", "--types=cgroup2", "--output=TARGET")
    ours = re.search(r"^0::/(.*)$", Path("/proc/self/cgroup").read_text(), re.MULTILINE)
    return Path(mounts.split()[0], ours[1])


class SystemdMachine:
    """Boots `base` and leaves it unchanged. Its network is a loopback of its own."""

    def __init__(self, base, folder):
        require("unshare", "nsenter", "findmnt")
        folder.mkdir(parents=True)
        self._base = base
        self._folder = folder
        self._cgroup = own_cgroup() / f"kernelfarm-test-{os.urandom(4).hex()}"
        self._process = None
        self._init = None

    def __enter__(self):
        try:
            self._cgroup.mkdir()
        except OSError as error:
            unavailable(f"systemd needs a cgroup of its own: {error}")
        try:
            self._boot()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self._process:
            self._process.kill()
            self._process.wait()
        events = self._cgroup / "cgroup.events"
        wait_until(lambda: "populated 0" in events.read_text(), "the machine's processes end")
        for folder, _, _ in os.walk(self._cgroup, topdown=False):
            Path(folder).rmdir()

    def _boot(self):
        log = self._folder / "boot.log"
        with log.open("w") as output:
            command = [BOOT_SCRIPT, self._cgroup, self._base, self._folder]
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )

        def answers():
            assert self._process.poll() is None, f"systemd did not boot:\n{log.read_text()}"
            init = self._cgroup / "init.scope/cgroup.procs"
            pids = set(init.read_text().split() if init.exists() else []) - {str(self._process.pid)}
            self._init = min(pids, key=int, default=None)
            return self._init and self.path("/run/dbus/system_bus_socket").exists()

        wait_until(answers, "systemd answers")
        self.run("sh", "-c", "systemctl is-system-running --wait || true")

    def path(self, inside):
        """Where the test finds one of the machine's files."""
        return Path(f"/proc/{self._init}/root{inside}")

    def run(self, *command):
        """Runs a command that must succeed, as the machine's root, and returns its output."""
        enter = [shutil.which("nsenter"), "--target", self._init, "--all"]
        return run(*enter, *command, env={"PATH": "/usr/sbin:/usr/bin"}, timeout=600)

    def install(self, deb):
        shutil.copy(deb, self.path("/root/package.deb"))
        self.run("dpkg", "--install", "/root/package.deb")

    def show(self, unit, name):
        """One of a unit's properties."""
        return self.run("systemctl", "show", "--value", "--property", name, unit).strip()

    def journal(self, unit, *flags):
        self.run("journalctl", "--sync")
        return self.run("journalctl", "--output=cat", "--unit", unit, *flags)
