"""The part that runs inside one site: `python -m benchmarks.interfaces.inside`. Prints timings."""

import sys
from unittest import mock

import django
import msgspec

from benchmarks.interfaces.clock import NOW
from benchmarks.interfaces.options import parse_options
from stoveops.home import prepare_home

options = parse_options()
prepare_home()
django.setup()

from django.conf import settings  # noqa: E402

from benchmarks.interfaces.building import build  # noqa: E402
from benchmarks.interfaces.measuring import measure  # noqa: E402

settings.BACKGROUND_THREADS = False
with mock.patch("django.utils.timezone.now", lambda: NOW):
    build(options)
    sys.stdout.buffer.write(msgspec.json.encode(list(measure(options))))
