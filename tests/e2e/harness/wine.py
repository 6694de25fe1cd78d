"""A Windows machine under Wine, and what is installed on it."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryFile

from .program import Outcome
from .tools import ROOT, require, run, unavailable
from .waiting import PATIENCE_SECONDS

VISUAL_STUDIO = r"C:\Visual Studio 17"


def windows_build():
    """The folder with kernelfarm.exe and its DLLs."""
    folder = Path(os.environ.get("KERNELFARM_WINDOWS_BIN", ROOT / "build/windows/bin")).resolve()
    if not (folder / "kernelfarm.exe").is_file():
        unavailable(f"{folder} has no kernelfarm.exe: run deploy/build.sh windows")
    return folder


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Windows:
    def __init__(self, prefix):
        require("wine", "wineserver")
        self.drive = prefix / "drive_c"
        self.env = os.environ | {
            "WINEPREFIX": str(prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml=",
            "LC_ALL": "C.UTF-8",
        }

    def start(self):
        # The boot that makes a prefix leaves a service manager that loses track of new services.
        self._script('start_wine "$WINEPREFIX" && stop_wine && start_wine "$WINEPREFIX"')

    def stop(self):
        self._script("stop_wine")

    def _script(self, command):
        sources = "source deploy/lib/packages.sh; source deploy/lib/wine.sh"
        run("bash", "-c", f"{sources}; {command}", cwd=ROOT, env=self.env)

    def run(self, *args, expect=0):
        # Files, since a service that the command starts would keep a pipe open.
        with TemporaryFile() as output, TemporaryFile() as errors:
            code = subprocess.run(
                ["wine", *map(str, args)],
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                timeout=PATIENCE_SECONDS,
                check=False,
            ).returncode
            texts = []
            for file in (output, errors):
                file.seek(0)
                texts.append(file.read().decode(errors="replace"))
        assert code == expect, f"{args} exited {code}, not {expect}:\n{''.join(texts)}"
        return Outcome(code, *texts)

    def processes(self, program):
        """The ids of this machine's processes whose command line starts with `program`."""
        prefix = f"WINEPREFIX={self.env['WINEPREFIX']}".encode()
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                first = (process / "cmdline").read_bytes().split(b"\0")[0]
                ours = program.encode() in first and prefix in (process / "environ").read_bytes()
            except OSError:
                continue
            if ours:
                found.append(int(process.name))
        return found

    def install_stand_ins(self):
        """Adds git, cmake, ninja and a Visual Studio, and returns the program that plays them."""
        compiler = "x86_64-w64-mingw32-g++-posix"
        require(compiler)
        program = self.drive / "stand-in.exe"
        source = ROOT / "tests/stand-ins/stand_in.cpp"
        run(compiler, "-std=c++20", "-static", "-s", source, "-o", program)
        installer = self.drive / "Program Files (x86)/Microsoft Visual Studio/Installer"
        installer.mkdir(parents=True)
        shutil.copy(program, installer / "vswhere.exe")
        for tool in ("git", "cmake", "ninja"):
            shutil.copy(program, self.drive / "windows" / f"{tool}.exe")
        build = self.drive / "Visual Studio 17/VC/Auxiliary/Build"
        build.mkdir(parents=True)
        (build / "vcvarsall.bat").write_text(
            "@echo Developer Command Prompt\n"
            f"@set VCINSTALLDIR={VISUAL_STUDIO}\\VC\n"
            "@set INCLUDE=headers for %1\n",
            newline="\r\n",
        )
        return program
