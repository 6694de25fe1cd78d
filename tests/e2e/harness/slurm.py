"""Debian's real Slurm on one node, with a configuration and a network of its own."""

import ctypes
import os
import pwd
import shlex
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from .program import program
from .tools import require, run, unavailable
from .waiting import PATIENCE_SECONDS, wait_until

ACCOUNT = pwd.getpwnam("nobody")
CLONE_NEWNET = 0x40000000

CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=256
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
NodeName=node1 NodeHostname={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=8192
PartitionName=builds Nodes=node1 Default=YES PriorityTier=1
PartitionName=urgent Nodes=node1 PriorityTier=2 PreemptMode=OFF
"""

# What a farm finds on its PATH: the real command, as the account, leaving a record.
COMMAND = """\
#!/bin/sh
{{ echo "$0 $*"; env; }} >> {folder}/calls
HOME={folder}/shared setpriv --reuid={uid} --regid={gid} --clear-groups {real} "$@" || exit
while [ -e {folder}/stall-{name} ]; do sleep 0.05; done
"""


@contextmanager
def private_network():
    """Moves this thread, and so whatever it starts, away from the machine's network.

    Slurm's daemons listen on every address, and resolve no name unless one is not loopback.
    """
    libc = ctypes.CDLL(None, use_errno=True)
    with open("/proc/thread-self/ns/net") as outside:
        if libc.unshare(CLONE_NEWNET) != 0:
            unavailable(f"Slurm needs a network namespace: {os.strerror(ctypes.get_errno())}")
        try:
            run("ip", "link", "set", "lo", "up")
            run("ip", "link", "add", "near", "type", "veth", "peer", "name", "far")
            run("ip", "address", "add", "192.0.2.1/24", "dev", "near")
            run("ip", "link", "set", "near", "up")
            yield
        finally:
            assert libc.setns(outside.fileno(), CLONE_NEWNET) == 0


class Slurm:
    """A context. Inside it, this thread and the farms that it starts share Slurm's loopback."""

    def __enter__(self):
        require("ip", "setpriv", "munged", "slurmctld", "slurmd", "sbatch")
        with ExitStack() as stack:
            stack.enter_context(private_network())
            # Not among pytest's folders, which the account cannot enter.
            self.folder = Path(stack.enter_context(TemporaryDirectory(prefix="slurm-")))
            self._lay_out()
            self._start(stack)
            stack.callback(self.cancel_all)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def _lay_out(self):
        folder = self.folder
        folder.chmod(0o755)
        for name in ("state", "spool", "bin", "shared"):
            (folder / name).mkdir()
        self.shared = folder / "shared"
        self.hand_over(self.shared)
        self.program = shutil.copy(program(), folder / "kernelfarm")
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        host = socket.gethostname().split(".")[0]
        (folder / "slurm.conf").write_text(CONFIGURATION.format(host=host, folder=folder))
        self._env = os.environ | {"SLURM_CONF": str(folder / "slurm.conf")}
        account = {"uid": ACCOUNT.pw_uid, "gid": ACCOUNT.pw_gid}
        for name in ("sbatch", "squeue", "scancel"):
            where = {"folder": shlex.quote(str(folder)), "real": shutil.which(name)}
            (folder / "bin" / name).write_text(COMMAND.format(name=name, **where, **account))
            (folder / "bin" / name).chmod(0o755)

    def _start(self, stack):
        files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        munge = [f"--{option}={self.folder}/munge.{ending}" for option, ending in files.items()]
        self._spawn(stack, "munged", "--foreground", "--force", *munge)
        wait_until((self.folder / "munge.socket").exists, "munged listens")
        self._spawn(stack, "slurmctld", "-D")
        wait_until(lambda: "Running as primary" in self.log("slurmctld"), "slurmctld listens")
        self._spawn(stack, "slurmd", "-D", "-N", "node1")
        wait_until(lambda: self.run("sinfo", "-h", "-o", "%T").strip() == "idle", "the node is up")

    def _spawn(self, stack, *command):
        with (self.folder / f"{command[0]}.log").open("wb") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            process = subprocess.Popen(command, env=self._env, **streams)
        stack.callback(process.wait, PATIENCE_SECONDS)
        stack.callback(process.terminate)

    @property
    def coordinator_env(self):
        path = f"{self.folder / 'bin'}:{os.environ['PATH']}"
        return {"SLURM_CONF": self._env["SLURM_CONF"], "PATH": path}

    @property
    def calls(self):
        """The command line and the environment of each command that a farm has run."""
        return (self.folder / "calls").read_text()

    def log(self, daemon):
        return (self.folder / f"{daemon}.log").read_text()

    def hand_over(self, path):
        """Gives a tree to the account that the farm's jobs run as."""
        run("chown", "-R", f"{ACCOUNT.pw_uid}:{ACCOUNT.pw_gid}", path)

    def run(self, *command):
        """One of Slurm's commands, as its administrator."""
        return run(*command, env=self._env, cwd=self.folder)

    def jobs(self):
        """The state of each job that has not ended, by its id."""
        rows = (line.split() for line in self.run("squeue", "-h", "-o", "%i %T").splitlines())
        return {int(job_id): state for job_id, state in rows}

    def describe(self, job_id):
        words = self.run("scontrol", "--oneliner", "show", "job", job_id).split()
        return dict(word.split("=", 1) for word in words if "=" in word)

    def processes_of(self, job_id):
        """The command lines and environments of the job's processes."""
        seen = b""
        for row in self.run("scontrol", "listpids", job_id).splitlines()[1:]:
            with suppress(FileNotFoundError, ProcessLookupError, PermissionError):
                process = Path("/proc", row.split()[0])
                seen += (process / "cmdline").read_bytes()
                seen += (process / "environ").read_bytes()
        return seen.decode(errors="replace")

    @contextmanager
    def stalling(self, name):
        """Meanwhile, a farm's command does its work and then does not return."""
        stall = self.folder / f"stall-{name}"
        stall.touch()
        try:
            yield
        finally:
            stall.unlink()

    def cancel_all(self):
        if jobs := self.jobs():
            self.run("scancel", "--quiet", *jobs)
        wait_until(lambda: not self.jobs(), "Slurm has no jobs")
