"""`kernelfarm diagnose` on three large logs, against a budget of 200 MB/s."""

from collections.abc import Callable
from pathlib import Path
from statistics import median

from ..harness import Bench, Comparison

LOG_BYTES = 200_000_000
BUDGET_BYTES_PER_SECOND = 200e6
COMMAND = (
    "cd /work/build/kernel && /sdks/hip-5.7/bin/hipcc --offload-arch=gfx1030 --genco"
    " /work/src/kernel/device/hip/kernel.cpp -D CCL_NAMESPACE_BEGIN= -D HIPCC -I /work/src/kernel"
    " -Wno-parentheses-equality -Wno-unused-value -ffast-math -o kernel_gfx1030.fatbin"
)


def diagnostic(severity: str, number: int) -> str:
    return (
        f"In file included from /work/src/kernel/device/hip/kernel.cpp:{number % 40}:\n"
        f"/work/src/kernel/closure/bsdf_{number % 97}.h:{number}:9: {severity}:"
        f" implicit conversion of 'weight_{number}' loses precision [-Wconversion]\n"
        f"  {number} |   float weight_{number} = sample_weight(kg, state, sd);\n"
        "      |         ^\n"
    )


def mixed(number: int) -> str:
    """Commands, ptxas's statistics, a warning in every fifth edge, and a few failures."""
    text = f"[{number}/9999999] {COMMAND}\n"
    if number % 20_000 == 1:
        return f"{text}FAILED: kernel_{number}.fatbin\n{COMMAND}\n{diagnostic('error', number)}"
    text += f"ptxas info    : Used {number % 255} registers, 380 bytes cmem[0]\n"
    return text + (diagnostic("warning", number % 500) if number % 5 == 0 else "")


def warnings(number: int) -> str:
    status = f"[{number}/9999999] Generating kernel.fatbin\n" if number % 1000 == 0 else ""
    return status + diagnostic("warning", number)


def flood(number: int) -> str:
    heading = f"FAILED: kernel.fatbin\n{COMMAND}\n" if number == 0 else ""
    return heading + diagnostic("error", number)


LOGS: dict[str, Callable[[int], str]] = {
    "a mixed log": mixed,
    "warnings that all differ": warnings,
    "a flood of errors in one edge": flood,
}


def write_log(file: Path, piece: Callable[[int], str], size: int = LOG_BYTES) -> None:
    written = number = 0
    with file.open("w") as log:
        while written < size:
            written += log.write(piece(number))
            number += 1


def measure(bench: Bench) -> list[Comparison]:
    file = bench.scratch / "build.log"
    budget = LOG_BYTES / BUDGET_BYTES_PER_SECOND
    results: list[Comparison] = []
    for name, piece in LOGS.items():
        write_log(file, piece)
        costs = [bench.cost_of(bench.program, "diagnose", file) for _ in range(bench.rounds)]
        subject = f"Diagnose 200 MB: {name}"
        seconds = median(cost.seconds for cost in costs)
        peak = max(cost.peak_megabytes for cost in costs)
        results += [
            Comparison(subject, "s", seconds, "200 MB/s", budget, target=1),
            Comparison(f"{subject}, peak memory", "MB", peak, "budget", 50, target=1),
        ]
    return results
