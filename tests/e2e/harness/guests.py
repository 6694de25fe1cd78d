"""Workers as a batch system runs them: without privileges, and signalled as a whole."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

from .program import environment, program
from .tools import require, run

NOBODY = 65534


def descendants_of(pid):
    """Children come before their parents."""
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            for child in map(int, listing.read_text().split()):
                found += [*descendants_of(child), child]
    return found


def signal_each(pids, *signals):
    for number in signals:
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, number)


class Node:
    """A `folder` that everyone can enter, and an account that is not root and has no home to write.

    Under root that account is `nobody`. It can write only in `scratch`.
    """

    def __init__(self):
        self.folder = Path(mkdtemp(prefix="kernelfarm-node-"))
        self.folder.chmod(0o755)
        self.home = self.folder / "home"
        self.home.mkdir(0o555)
        self.scratch = self.folder / "scratch"
        self.scratch.mkdir()
        self.scratch.chmod(0o777)
        self._program = self.folder / "kernelfarm"
        try:
            self._program.hardlink_to(program())
        except OSError:
            shutil.copy(program(), self._program)

    def command(self, *wrapper):
        """What starts the program as that account, inside `wrapper`."""
        words = ["env", f"--chdir={self.home}", f"HOME={self.home}", "TMPDIR=/tmp"]
        if os.geteuid() == 0:
            require("setpriv")
            words += ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        return [*words, *wrapper, self._program]

    def cli(self, *args):
        return run(*self.command(), *args, env=environment({}))

    def add_worker(self, farm, name, *flags, wrapper=(), env=None):
        token = self.folder / "enrol.token"
        token.write_text((farm.data / "enrol.token").read_text())
        flags = ["--coordinator", farm.url, "--token-file", token, "--name", name, *flags]
        args = ["worker", "--data", self.scratch / name, *flags]
        return farm.spawn(name, *args, env=env, command=self.command(*wrapper))

    def close(self):
        run("chmod", "--recursive", "u+w", *(set(self.folder.iterdir()) - {self._program}))
        shutil.rmtree(self.folder)
