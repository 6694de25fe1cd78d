"""Installing HIP 5.7 from local archives, against unpacking them in turn with tar and dpkg."""

import shutil
from pathlib import Path
from statistics import median

from ..harness import ROOT, Bench, Comparison, Cost, run

BY_HAND = """
set -euo pipefail
prefix=$1
shift
for archive; do
  case $archive in
    *.deb) dpkg-deb --extract "$archive" "$prefix" ;;
    *.conda) unzip -p "$archive" 'pkg-*.tar.zst' | tar --extract --zstd --directory "$prefix" ;;
    *) tar --extract --file "$archive" --directory "$prefix" ;;
  esac
done
"""


def write_configuration(file: Path) -> list[str]:
    """Gives the archives. The probe is off, since the peer compiles nothing either."""
    entry = run(ROOT / "deploy/sdks/fetch.sh", "hip-5.7")
    file.write_text(f"sdks:\n{entry}  probe: false\n")
    urls = [line.partition("- url: ")[2] for line in entry.splitlines() if "- url: " in line]
    return [url[1:-1].replace("''", "'") for url in urls]


def empty(folder: Path) -> None:
    """Also flushes the disk, so that no run pays for the one before."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    run("sync", "--file-system", folder)


def measure(bench: Bench) -> list[Comparison]:
    config, folder = bench.scratch / "farm.yaml", bench.scratch / "sdk"
    archives = write_configuration(config)
    flags = [f"--config={config}", f"--data={folder}"]
    installs: list[Cost] = []
    unpacked: list[float] = []
    flushed: list[float] = []
    for _ in range(bench.rounds):
        empty(folder)
        installs.append(bench.cost_of(bench.program, "sdk", "install", *flags, "hip", "5.7.31921"))
        empty(folder)
        unpacked.append(bench.cost_of("bash", "-c", BY_HAND, "bash", folder, *archives).seconds)
        flushed.append(unpacked[-1] + bench.cost_of("sync", "--file-system", folder).seconds)

    subject = "Install HIP 5.7"
    seconds = median(cost.seconds for cost in installs)
    peak = max(cost.peak_megabytes for cost in installs)
    return [
        Comparison(subject, "s", seconds, "tar and dpkg", median(unpacked), target=1),
        Comparison(subject, "s", seconds, "tar and dpkg, then sync", median(flushed)),
        Comparison(f"{subject}, peak memory", "MB", peak, "budget", 100, target=1),
    ]
