"""The fitted model of a battery's stored heat. It is stored as JSON."""

from msgspec import Struct


class HeatModel(Struct, frozen=True):
    cycles: int = 0  # that it was fitted to
