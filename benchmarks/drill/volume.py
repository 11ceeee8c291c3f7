"""A small volume in memory, which only this process and its children can see, to fill up."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

MEGABYTES = 200
INSIDE = "DRILL_IN_PRIVATE_NAMESPACE"


def enter_private_namespace() -> str:
    """Start this program again in a mount namespace of its own, or give the reason why not."""
    if INSIDE in os.environ:
        return ""
    as_user = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
    unshare = ["unshare", *as_user, "--mount", "--propagation", "private"]
    if not (refusal := _refusal([*unshare, "true"])):
        os.execvpe(unshare[0], [*unshare, *sys.orig_argv], os.environ | {INSIDE: "1"})
    return refusal


def _refusal(command: list[str]) -> str:
    if not shutil.which(command[0]):
        return f"{command[0]} is not installed"
    result = subprocess.run(command, capture_output=True, text=True)
    return (result.stderr.strip() or f"{command[0]} failed") if result.returncode else ""


class Volume:
    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.folder, self._filler = folder, folder / "filler"

    def mount(self, stack: ExitStack) -> str:
        """Gives the reason, if the machine refuses."""
        refusal = _refusal(
            ["mount", "-t", "tmpfs", "-o", f"size={MEGABYTES}m", "drill", str(self.folder)]
        )
        if not refusal:
            stack.callback(subprocess.run, ["umount", "--lazy", self.folder])
        return refusal

    @property
    def mounted(self) -> bool:
        return self.folder.is_mount()

    def fill(self) -> None:
        assert self.mounted, "only a volume of our own may be filled"
        with suppress(OSError), self._filler.open("ab", buffering=0) as filler:
            while True:
                filler.write(bytes(2**20))

    def free(self) -> None:
        self._filler.unlink()
