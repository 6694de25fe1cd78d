"""Small archives in every format that SDKs come in, and stand-in SDKs made of them."""

import hashlib
import io
import stat
import subprocess
import tarfile
import zipfile

from .tools import require


def _mode(content):
    return 0o755 if content.startswith(b"#!") else 0o644


def _tar(files, compression=""):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), _mode(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def _tar_zst(files):
    require("zstd")
    return subprocess.run(["zstd"], input=_tar(files), capture_output=True, check=True).stdout


def _zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (stat.S_IFREG | _mode(content)) << 16
            archive.writestr(member, content)
    return buffer.getvalue()


def _deb(files):
    members = {
        "debian-binary": b"2.0\n",
        "control.tar.gz": _tar({"./control": b"Package: stand-in\n"}, "gz"),
        "data.tar.xz": _tar({f"./{name}": content for name, content in files.items()}, "xz"),
    }
    archive = b"!<arch>\n"
    for name, content in members.items():
        header = f"{name:<16}{0:<12}{0:<6}{0:<6}{100644:<8}{len(content):<10}`\n"
        archive += header.encode() + content + b"\n" * (len(content) % 2)
    return archive


def _conda(files):
    return _zip(
        {
            "metadata.json": b'{"conda_pkg_format_version": 2}',
            "info-stand-in.tar.zst": _tar_zst({"info/index.json": b"{}"}),
            "pkg-stand-in.tar.zst": _tar_zst(files),
        }
    )


PACKERS = {
    ".tar": _tar,
    ".gz": lambda files: _tar(files, "gz"),
    ".bz2": lambda files: _tar(files, "bz2"),
    ".xz": lambda files: _tar(files, "xz"),
    ".zst": _tar_zst,
    ".zip": _zip,
    ".deb": _deb,
    ".conda": _conda,
}


def write_archive(path, files):
    """Packs text or bytes by name, as the path's ending says. Scripts (`#!`) are executable."""
    encoded = {
        name: content.encode() if isinstance(content, str) else content
        for name, content in files.items()
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(PACKERS[path.suffix](encoded))
    return path


def archive_entry(path):
    """An item of an SDK's `archives`."""
    return {"url": str(path), "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}


def fake_sdk(folder, name="toy", version="1.0", *, ending="tar.gz", files=None, **keys):
    """An item of `sdks`. Its `bin/NAMEcc OUTPUT` writes "NAME VERSION" and a newline to OUTPUT."""
    compiler = {f"bin/{name}cc": f'#!/bin/sh\necho "{name} {version}" > "$1"\n'}
    archive = write_archive(folder / f"{name}-{version}.{ending}", compiler | (files or {}))
    return {
        "name": name,
        "version": version,
        "platform": "linux-amd64",
        "archives": [archive_entry(archive)],
        **keys,
    }
