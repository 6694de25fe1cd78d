"""Real pwsh, with the KernelFarm module imported."""

import functools
import json
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from .program import environment
from .tools import ROOT, run, unavailable

MODULE = ROOT / "deploy/powershell/KernelFarm"
PATIENCE_SECONDS = 600

FRAME = """\
$ErrorActionPreference = 'Stop'
$PSStyle.OutputRendering = 'PlainText'
Import-Module $args[0]
$given = Get-Content -Raw $args[1] | ConvertFrom-Json -AsHashtable
$seen = @{{}}
function Get-Failure([scriptblock] $Action) {{
    try {{ $null = & $Action }} catch {{
        @{{ id = $_.FullyQualifiedErrorId; category = "$($_.CategoryInfo.Category)"; text = "$_" }}
    }}
}}
{script}
ConvertTo-Json $seen -Depth 12 | Set-Content $args[2]
"""


@functools.cache
def pwsh_environment():
    """Variables that put pwsh on PATH and keep it off the network."""
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    if shutil.which("pwsh"):
        return quiet | {"PATH": os.environ["PATH"]}
    if not shutil.which("micromamba"):
        unavailable("neither pwsh nor micromamba is installed")
    install = "source deploy/lib/packages.sh && conda_install powershell powershell"
    prefix = run("bash", "-c", install, cwd=ROOT).strip()
    return quiet | {"PATH": f"{os.environ['PATH']}{os.pathsep}{prefix}/bin"}


def pwsh(script, env=None, **given):
    """Runs a script, which reads `$given` and fills `$seen`, and returns the latter.

    `Get-Failure { … }` gives the id, category and text of the error that a block ends in.
    """
    with TemporaryDirectory() as folder:
        file, inputs, outputs = (Path(folder, name) for name in ("test.ps1", "given", "seen"))
        file.write_text(FRAME.format(script=script), encoding="utf-8")
        inputs.write_text(json.dumps(given, default=str))
        done = subprocess.run(
            ["pwsh", "-NoProfile", "-NonInteractive", "-File", file, MODULE, inputs, outputs],
            env=environment(pwsh_environment() | (env or {})),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        assert done.returncode == 0, f"pwsh failed:\n{done.stdout}{done.stderr}"
        return json.loads(outputs.read_text(encoding="utf-8"))
