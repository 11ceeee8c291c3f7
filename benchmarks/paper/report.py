"""The tables and curves, from whichever runs have finished."""

from collections.abc import Sequence
from pathlib import Path
from statistics import mean, stdev

import msgspec
import numpy as np
from plotly.colors import qualitative
from plotly.subplots import make_subplots

from benchmarks.paper.results import BASELINES, Run, read_run
from inference.policy.card import Action, Network
from stoveops.process.errors import InputError
from stoveops.process.trial import Score

# Accuracy in % and inference time in ms, on the authors' own log and machine.
PUBLISHED = {
    Network.ATTENTION: (85.91, 4.85),
    Network.MLP: (80.96, 2.66),
    Network.CONV3: (84.33, 5.28),
    Network.RNN2: (84.76, 5.45),
    Network.RNN2C: (83.65, 7.61),
}


def report(folder: Path) -> None:
    runs = [run for path in sorted(folder.glob("*.*.json")) if (run := read_run(path)).score]
    if not runs:
        raise InputError(f"No run has finished in {folder}.")
    by_network = {n: [run for run in runs if run.settings.network is n] for n in Network}
    by_network = {network: group for network, group in by_network.items() if group}
    baselines = msgspec.json.decode((folder / BASELINES).read_bytes(), type=dict[str, Score])
    print(f"Simulated. Runs of {runs[0].settings.steps:,} steps; mean ± standard deviation.")
    _print_accuracy(by_network, baselines, runs[0].agreement.always_hold)
    _print_times(by_network)
    _draw_curves(by_network, folder / "curves.html")
    print(f"\nTraining curves: {folder / 'curves.html'}")


def _print_accuracy(
    by_network: dict[Network, list[Run]], baselines: dict[str, Score], always_hold: float
) -> None:
    recalls = [f"Recall of {action.name.lower()}, %" for action in Action]
    _header("Table 2", "Runs", "Paper, %", "Accuracy, %", *recalls, "Flame loss, °C")
    for network, runs in by_network.items():
        accuracy = _spread([100 * run.agreement.accuracy for run in runs], 2)
        recall = [_spread([100 * run.agreement.recall[a] for run in runs], 0) for a in Action]
        loss = _spread([run.score.flame_loss for run in runs], 1)
        _row(network, len(runs), PUBLISHED[network][0], accuracy, *recall, loss)
    (hold, held), (expert, steered) = baselines.items()
    _row(hold, "", "", f"{100 * always_hold:.2f}", 0, 100, 0, f"{held.flame_loss:.1f}")
    _row(expert, *[""] * 6, f"{steered.flame_loss:.1f}")


def _print_times(by_network: dict[Network, list[Run]]) -> None:
    _header("Table 3", "Runs", "Paper, ms", "Inference, ms", "Training, CPU minutes")
    for network, runs in by_network.items():
        inference = _spread([run.inference_ms for run in runs], 3)
        training = _spread([run.training_seconds / 60 for run in runs], 1)
        _row(network, len(runs), PUBLISHED[network][1], inference, training)


def _draw_curves(by_network: dict[Network, list[Run]], path: Path) -> None:
    figure = make_subplots(cols=2, subplot_titles=("Training loss", "Test accuracy, %"))
    for (network, runs), colour in zip(by_network.items(), qualitative.D3, strict=False):
        steps, loss, accuracy = np.mean([run.curve for run in runs], axis=0).T
        line = {"name": f"{network} (runs: {len(runs)})", "line_color": colour, "mode": "lines"}
        figure.add_scatter(x=steps, y=loss, row=1, col=1, **line)
        figure.add_scatter(x=steps, y=100 * accuracy, row=1, col=2, showlegend=False, **line)
    figure.update_xaxes(title="Step").update_layout(template="simple_white")
    figure.write_html(path, config={"showSendToCloud": False})


def _spread(values: Sequence[float], decimals: int) -> str:
    spread = f" ± {stdev(values):.{decimals}f}" if len(values) > 1 else ""
    return f"{mean(values):.{decimals}f}{spread}"


def _header(*cells: str) -> None:
    print()
    _row(*cells)
    _row(*["---"] * len(cells))


def _row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|")
