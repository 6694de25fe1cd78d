"""A private certificate authority, made with openssl."""

import subprocess
from dataclasses import dataclass
from pathlib import Path


def openssl(*args):
    command = ["openssl", *map(str, args)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@dataclass
class Certificate:
    file: Path
    key: Path

    @classmethod
    def make(cls, folder, name, *options):
        """A self-signed one, which can sign others."""
        made = cls(folder / f"{name}.pem", folder / f"{name}.key")
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        files = ["-keyout", made.key, "-out", made.file]
        openssl("req", "-x509", *key, *files, "-subj", f"/CN={name}", *options)
        return made

    def issue(self, name, hosts):
        signer = ["-CA", self.file, "-CAkey", self.key]
        return self.make(self.file.parent, name, *signer, "-addext", f"subjectAltName={hosts}")

    @property
    def flags(self):
        return ["--tls-cert", self.file, "--tls-key", self.key]

    @property
    def fingerprint(self):
        """As openssl prints it: in upper case, with colons."""
        line = openssl("x509", "-in", self.file, "-noout", "-fingerprint", "-sha256")
        return line.strip().split("=")[1]
