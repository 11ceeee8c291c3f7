"""Fit how the dome answers the air/gas ratio, though the best ratio is hidden and always moving.

More air warms the dome on the rich side of the peak and cools it on the lean side. So every wobble
of the ratio says where the peak then was. A hidden Markov filter tracks it over a grid, and the
figures of `Response` are those under which the filter best predicts the dome's next move.
"""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import astuple, replace

from inference.profile.statistics import Floats
from inference.twin.likelihood import maximise
from inference.twin.model import Quality, Response, typical_fuel
from inference.twin.table import BurnTable
from stoveops.process.combustion import best_air_supply, burn

# In logarithms about the usual ratio: where the best ratio may be, and where the ratio may be.
PEAKS = np.linspace(-0.18, 0.18, 37)
RATIOS = np.linspace(-0.4, 0.4, 1601)
RAMP_SECONDS = 60.0  # while the valves open, the flow curves are far from where they were fitted
SETTLING_SECONDS = 240.0  # light-off's own transient says nothing of the ratio
STRETCH_SECONDS = 900.0  # errors this far apart are taken as independent
# What stoves are usually like, and the doubt in its logarithm. History soon outweighs both.
USUAL = Response(1.0, 0.03, 3600.0, 0.025, 0.55, 35.0, 9.0, 420.0)
USUAL_DOUBT = Response(0.04, 0.4, 0.7, 0.5, 0.5, 0.5, 0.6, 0.6)
# The size in °C and the memory in seconds of the dome's unexplained moves.
USUAL_ERRORS, ERRORS_DOUBT = (0.5, 30.0), (1.5, 1.0)
FASTEST_SOAK_SECONDS = 180.0  # or the soak and the thermocouple's lag could swap places
STOVE_DOUBT = 0.02  # how far one stove's best ratio may be from the battery's, in logarithms


@dataclass(frozen=True, slots=True)
class ResponseFit:
    response: Response
    doubt: Response
    best: dict[str, float]  # `response.best` for each stove
    dome_loss: Floats  # °C that missing the peak cost the dome, by block and burn
    quality: Quality


@dataclass(frozen=True, slots=True)
class _Pass:
    """By block and burn."""

    likelihood: Floats  # logarithm
    errors: Floats  # °C, of the prediction
    dome_loss: Floats
    rich: Floats  # chance


def fit_response(table: BurnTable, trend: Floats) -> ResponseFit:
    """`trend` is the dome's usual course, by block and burn."""
    tracker = _Tracker(table, trend)
    prior = np.log([*astuple(USUAL), *USUAL_ERRORS])
    doubt = np.array([*astuple(USUAL_DOUBT), *ERRORS_DOUBT])

    def stretches(offsets: Floats) -> Floats:
        likelihood = tracker.run(np.exp(prior + doubt * offsets)).likelihood
        starts = np.arange(0, len(likelihood), max(1, int(STRETCH_SECONDS / table.block_seconds)))
        return np.add.reduceat(likelihood, starts)

    offsets, errors, slopes = maximise(stretches, len(prior))
    figures = np.exp(prior + doubt * offsets)
    response = _response(figures)
    final = tracker.run(figures, describe=True)
    return ResponseFit(
        response,
        Response(*(doubt * errors)[:-2].tolist()),
        _best_by_stove(table, response.best, slopes[..., 0] / doubt[0]),
        final.dome_loss,
        tracker.quality(final),
    )


def _response(figures: Floats) -> Response:
    response = Response(*figures[:-2].tolist())
    return replace(response, soak_seconds=response.soak_seconds + FASTEST_SOAK_SECONDS)


def _best_by_stove(table: BurnTable, best: float, slopes: Floats) -> dict[str, float]:
    """One more Newton step on the best ratio, from each stove's own burns."""
    by_stove = {str(name): slopes[:, table.stove == name] for name in np.unique(table.stove)}
    return {
        name: best * float(np.exp(own.sum() / ((own**2).sum() + STOVE_DOUBT**-2)))
        for name, own in by_stove.items()
    }


class _Tracker:
    def __init__(self, table: BurnTable, trend: Floats) -> None:
        self.seconds = table.block_seconds
        self.ratio = np.nan_to_num(table.ratio)
        self.ratio[table.since < RAMP_SECONDS] = 0.0
        dome = np.where(np.isfinite(table.ratio), table.dome - trend, np.nan)
        moves = np.diff(dome, axis=0, prepend=np.nan)
        self.usable = np.isfinite(moves + np.roll(moves, 1, axis=0))
        self.usable[table.since < SETTLING_SECONDS] = False
        self.moves = np.nan_to_num(moves).astype(np.float32)

    def run(self, figures: Floats, describe: bool = False) -> _Pass:
        response, (error_size, error_seconds) = _response(figures), figures[-2:].tolist()
        losses, rows = _flame_losses(response), self._delayed_rows(response)
        belief, drift = self._peak_motion(response)
        fast_step, slow_step, forgetting = (
            1 - float(np.exp(-self.seconds / seconds))
            for seconds in (response.lag, response.soak_seconds, error_seconds)
        )
        fast_gain, slow_gain = response.gain, max(0.0, 1 - response.gain)
        fast, slow, before = np.zeros((3, rows.shape[1], len(PEAKS)), np.float32)
        chances, errors, dome_loss, rich = np.zeros((4, *rows.shape))
        belief = belief + before
        lower, weight = rows.astype(np.intp), (rows % 1).astype(np.float32)[..., None]
        slopes = np.diff(losses, axis=0)
        scale = (self.usable / (3 * error_size**2)).astype(np.float32)[..., None]
        for block, row in enumerate(lower):
            loss = losses[row] + weight[block] * slopes[row]
            fast_move, slow_move = fast_step * (loss - fast), slow_step * (loss - slow)
            fast += fast_move
            slow += slow_move
            miss = self.moves[block, :, None] + fast_gain * fast_move + slow_gain * slow_move
            error, before = miss - (1 - forgetting) * before, miss
            belief = belief @ drift
            if describe:
                errors[block] = (belief * error).sum(axis=1)
                dome_loss[block] = (belief * (fast_gain * fast + slow_gain * slow)).sum(axis=1)
                rich[block] = (belief * (RATIOS[row, None] < PEAKS)).sum(axis=1)
            # Student's t with three degrees of freedom, so that a faulty reading weighs little.
            belief /= np.square(1 + scale[block] * error * error)
            chances[block] = total = belief.sum(axis=1)
            belief /= total[:, None]
        return _Pass(self.usable * np.log(chances / error_size), errors, dome_loss, rich)

    def quality(self, final: _Pass) -> Quality:
        """Against a forecast that knows the dome's own momentum, but not the ratio."""
        usable, burns = self.usable, self.usable.shape[1]
        moves, earlier = self.moves[usable], np.roll(self.moves, 1, axis=0)[usable]
        blind = min(np.abs(moves - k * earlier).mean() for k in np.linspace(0, 1, 21))
        explained = 1 - (np.abs(final.errors[usable]).mean() / blind) ** 2 if blind else 0.0
        hours = usable.sum() * self.seconds / 3600
        return Quality(float(explained), float(final.rich[usable].mean()), burns, float(hours))

    def _delayed_rows(self, response: Response) -> Floats:
        """The ratio that the dome is just feeling, as a fractional index into RATIOS."""
        # Averaging over blocks delays the dome by about a quarter of one.
        whole, part = divmod(response.dead_time / self.seconds + 0.25, 1)
        padded = np.pad(self.ratio, ((int(whole) + 1, 0), (0, 0)))[: len(self.ratio) + 1]
        ratio = (1 - part) * padded[1:] + part * padded[:-1]
        return np.clip((ratio - RATIOS[0]) / (RATIOS[1] - RATIOS[0]), 0, len(RATIOS) - 2)

    def _peak_motion(self, response: Response) -> tuple[Floats, Floats]:
        """Where the peak usually is, and its chances of moving between grid points in a block."""
        usual = np.exp(-0.5 * ((PEAKS - np.log(response.best)) / response.wander) ** 2) + 1e-6
        diffusion = response.wander**2 * self.seconds / response.wander_seconds
        hop = min(diffusion / (PEAKS[1] - PEAKS[0]) ** 2, 0.4)
        up, down = usual[1:] / (usual[1:] + usual[:-1]), usual[:-1] / (usual[1:] + usual[:-1])
        drift = np.diag(2 * hop * up, 1) + np.diag(2 * hop * down, -1)
        drift += np.diag(1 - drift.sum(axis=1))
        return (usual / usual.sum()).astype(np.float32), drift.astype(np.float32)


def _flame_losses(response: Response) -> Floats:
    """°C under the best flame, for each of RATIOS and PEAKS."""
    fuel = typical_fuel(1.0, response.mixing)
    best = best_air_supply(fuel) * fuel.air_demand
    flames = burn(fuel, 1.0, best * np.exp(RATIOS[:, None] - PEAKS)).temp
    return (burn(fuel, 1.0, best).temp - flames).astype(np.float32)
