import os
import subprocess
import sys

from stoveops.celery import app
from stoveops.commissioning.models import Run
from stoveops.process.advice import say


@app.task
def commission_in_child(run_id: int) -> None:
    """A process of its own holds no GIL of the server's, and takes JAX's memory with it."""
    command = [sys.executable, "-P", "-c", "from stoveops.cli import main; main()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    child = subprocess.run([*command, "commission", "--queued", str(run_id)], env=environment)
    why = say("Its process ended with code {code}. See the server's log.", code=child.returncode)
    Run.objects.filter(pk=run_id).unfinished().update(status=Run.Status.FAILED, problem=str(why))
