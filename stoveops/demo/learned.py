"""What commissioning learned of the demo's plant. It ships, so that the demo needs no training."""

import gzip
from pathlib import Path

import msgspec

from stoveops.commissioning.pipeline import Commissioned

FILE = Path(__file__).with_name("learned.json.gz")


def load() -> Commissioned:
    return msgspec.json.decode(gzip.decompress(FILE.read_bytes()), type=Commissioned)


def save(result: Commissioned) -> None:
    FILE.write_bytes(gzip.compress(msgspec.json.encode(result), mtime=0))
