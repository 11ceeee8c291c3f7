"""Fill an initialised site with commissioned batteries, and print a token for each.

`python -m benchmarks.rivals.stock FIRST END`
"""

import os
import sys

import django
from msgspec.structs import replace

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "stoveops.settings")
django.setup()

from stoveops.access.tokens import issue_token  # noqa: E402
from stoveops.commissioning.runs import store  # noqa: E402
from stoveops.demo import learned  # noqa: E402
from stoveops.plant.sites import save_site  # noqa: E402
from stoveops.simulator.designs import DEMO  # noqa: E402

DOC_STRING_OF_FOUR_BYTES = b"\x32\x04"  # an ONNX field that changes no result

commissioned = learned.load()
for number in range(*map(int, sys.argv[1:])):
    text = DEMO.site_text.replace('slug = "demo"', f'slug = "b{number}"')
    # Otherwise the controllers would only wait, for the first minute of the run.
    battery = save_site(text.replace("[limits]", "[limits]\nlight_off_seconds = 0"), "benchmark")
    # Real batteries share no network, so these must not share a session either.
    own = commissioned.policy_onnx + DOC_STRING_OF_FOUR_BYTES + b"%04d" % number
    card = replace(commissioned.policy_card, battery=battery.slug)
    result = replace(commissioned, policy_onnx=own, policy_card=card)
    store(battery, result, "benchmark", activate=True)
    print(issue_token(battery, "benchmark", "benchmark"))
