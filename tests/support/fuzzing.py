"""Run schemathesis against a server of our own. `python -m tests.support.fuzzing` runs longer."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.installation import Installation
from tests.upkeep import released

# A request that fits the schema may still be refused, as for a stove that the battery lacks.
CHECKS = ["--checks", "all", "--exclude-checks", "positive_data_acceptance"]


def fuzz(url, slug, token, *options, **run_options):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "schemathesis.toml").write_text(f'[parameters]\n"path.slug" = "{slug}"\n')
        command = [Path(sys.executable).with_name("schemathesis"), "run"]
        command += [f"{url}/api/v1/openapi.json", "--header", f"Authorization: Bearer {token}"]
        command += [*CHECKS, "--seed", "1", "--no-color", *options]
        return subprocess.run(
            command, cwd=folder, env=os.environ | {"NO_PROXY": "*"}, **run_options
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        site = Installation(home)
        site.run("restore", released.FILE)
        with site.serving(stderr=subprocess.DEVNULL) as url:
            sys.exit(fuzz(url, "demo", released.TOKEN, *sys.argv[1:]).returncode)
