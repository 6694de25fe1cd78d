"""Several real coordinators on one PostgreSQL and one blob store."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from http.client import HTTPException
from urllib.parse import urlsplit

from .farm import Farm, write_config
from .postgres import Postgres
from .waiting import wait_until


class Member(Farm):
    """One coordinator with its own data folder, as a `Farm` whose calls and workers go to it."""

    def __init__(self, cluster, name):
        super().__init__(cluster.folder / name)
        self.name = name
        self.cluster = cluster
        self.config = cluster.config
        self.database_url = cluster.postgres.url
        self.flags = ()  # Its own, after the cluster's.
        self.env = {}

    def start_coordinator(self):
        listen = urlsplit(self.url).netloc if self.url else "127.0.0.1:0"
        files = ["--config", self.config, "--data", self.data, "--database", self.database_url]
        flags = [*files, "--listen", listen, *self.cluster.flags, *self.flags]
        self.coordinator = self.spawn(
            f"coordinator-{self.name}", "coordinator", *flags, env=self.cluster.env | self.env
        )
        self.url = self.coordinator.wait_for_output(re.compile(r"listening on (\S+)\s"))[1]

    def spawn(self, name, *args, **options):
        daemon = super().spawn(name, *args, **options)
        self.cluster.daemons.append(daemon)
        return daemon

    def duties(self):
        listed = self.get("/api/v1/coordinators").json["coordinators"]
        return next(each["duties"] for each in listed if each["answering"])


class Cluster(Farm):
    """A `Farm` whose workers and clients get the URLs of both its `members`, `a` and `b`.

    Its own calls go to the first that answers. Blobs are in a folder, or in a started `SeaweedFs`.
    """

    def __init__(self, folder, seaweedfs=None):
        super().__init__(folder)
        self.postgres = Postgres(folder)
        self.blob_store = seaweedfs.new_location() if seaweedfs else folder / "blobs"
        self.env = seaweedfs.env if seaweedfs else {}
        self.flags = ()
        self.members = [Member(self, "a"), Member(self, "b")]
        self.a, self.b = self.members
        self.data = self.a.data

    def start(self, tracks, sdks=(), *, workers=1, flags=(), **other_keys):
        """Starts the database, both coordinators at the same moment, and the workers."""
        write_config(self.config, tracks, sdks, **other_keys)
        self.flags = ["--blob-store", self.blob_store, *flags]
        self.postgres.start()
        self.start_coordinator()
        for _ in range(workers):
            self.add_worker()
        return self

    def start_coordinator(self):
        """Starts those that do not run."""
        down = [
            each for each in self.members if not (each.coordinator and each.coordinator.running)
        ]
        with ThreadPoolExecutor() as starts:
            list(starts.map(Member.start_coordinator, down))
        self.url = ",".join(member.url for member in self.members)

    def restart_coordinator(self):
        for member in self.members:
            member.restart_coordinator()

    def holder_of(self, duty):
        """The member that runs this timer, and then the other one."""
        running = [each for each in self.members if each.coordinator.running]
        holder = wait_until(
            lambda: next((each for each in running if duty in each.duties()), None),
            f"a coordinator has the duty to {duty}",
        )
        return holder, self.b if holder is self.a else self.a

    def api(self, method, path, body=None, **options):
        """A call that fails is made again on the next member, so give a submission a key."""
        *others, last = [each for each in self.members if each.coordinator.running] or [self.a]
        for member in others:
            with suppress(OSError, HTTPException):
                return member.api(method, path, body, **options)
        return last.api(method, path, body, **options)

    def close(self):
        """Ends the workers first and the database last, so that each can take its leave."""
        with ExitStack() as endings:
            endings.callback(self.postgres.close)
            for daemon in sorted(self.daemons, key=lambda each: each.args[0] != "coordinator"):
                endings.callback(daemon.stop)
