"""Training, in JAX. It needs the `train` extra, so import it only where it is used."""

import os

# The networks are so small that handing work between threads costs more than it saves, and a
# training run should leave the other cores to the control loop. XLA reads both as it starts.
os.environ.setdefault("PJRT_NPROC", "1")
os.environ.setdefault("XLA_FLAGS", "--xla_cpu_multi_thread_eigen=false")
