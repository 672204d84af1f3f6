"""The eigenstates of a group's first run against their energy."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import h5py
from matplotlib.axes import Axes

from . import style
from .data import WARNINGS, Group, Results, parse_float
from .spectra import draw_curve
from .style import (
    ACCENT_COLOR,
    DATA_COLOR,
    Drawing,
    create_panels,
    escape_text,
    mark_empty,
    paginate,
)
from .trends import draw_line

OBSERVABLES_PER_PAGE = 4


class EnergyPlot:
    def __init__(self, results: Results, group: Group, run: h5py.Group) -> None:
        self.energy = run["energy"][()][run["state"][()]]
        self.window = (run.attrs["window_min"], run.attrs["window_max"])
        self.show_window = results.uses_stored_windows
        sample = f" (dots: sample {run.attrs['sample']})"
        self.title = group.title + (sample if group.run_count > 1 else "")

    def label_axes(self, axes: Axes, label: str) -> None:
        axes.set(xlabel="energy $E$", ylabel=label)
        if self.show_window:
            axes.axvspan(*self.window, color="0.9", zorder=0, linewidth=0)

    def draw_dots(
        self, axes: Axes, values: Any, color: Any = DATA_COLOR, mask: Any = slice(None)
    ) -> None:
        is_dense = len(self.energy) > 1000
        size = 2.5 if is_dense else 6
        axes.scatter(self.energy[mask], values[mask], size, color=color, lw=0, rasterized=is_dense)


def draw_weights(results: Results, group: Group) -> Iterator[Drawing]:
    with results.open_first_run(group) as run:
        if run.attrs["m_max"] == 0 or len(run["state"]) == 0:
            return
        plot = EnergyPlot(results, group, run)
        squares = run["deviation_sq"][()]
        has_shell_neighbors = run["shell_size"][()] > 1
    figure, (left, right) = create_panels(1, 2, plot.title)
    plot.label_axes(left, "$w_m$")
    # A symmetry can leave some w_m at rounding error, which would stretch the axis.
    noise_floor = squares.max() * (1e-11 if group.settings["precision"] == "single" else 1e-14)
    for column, color in zip(squares.T, style.get_ordered_colors(squares.shape[1])):
        plot.draw_dots(left, column, color, has_shell_neighbors & (column > noise_floor))
    if has_shell_neighbors.any():
        style.set_log_scale(left)
    else:
        mark_empty(left, "every shell holds one state")
    style.add_m_colorbar(figure, [left], squares.shape[1])

    right.set(xlabel="$m$", ylabel=r"bounds on $\Lambda_1$")
    for quantity, label, color in [
        ("lambda1_upper", style.UPPER_BOUND, ACCENT_COLOR),
        ("lambda2", style.LOWER_BOUND, DATA_COLOR),
    ]:
        if rows := group.get_means(quantity):
            points = [(parse_float(row, "m"), row, group.has_warning(*WARNINGS)) for row in rows]
            draw_line(right, points, color, label)
    if group.get_means("lambda2"):
        style.set_log_scale(right)
        style.set_integer_ticks(right)
        right.legend()
    else:
        mark_empty(right, "zero, or no value in the window")
    yield "weights", figure


def draw_observables(results: Results, group: Group) -> Iterator[Drawing]:
    with results.open_first_run(group) as run:
        if "observables" not in run or len(run["state"]) == 0:
            return
        plot = EnergyPlot(results, group, run)
        stored = [
            (name, data["diagonal"][()], data["microcanonical"][()])
            for name, data in run["observables"].items()
        ]
    for file_name, page in paginate("observables", stored, OBSERVABLES_PER_PAGE):
        figure, axes = create_panels(len(page), 2, plot.title)
        for (name, diagonal, mean), left, right in zip(page, axes[::2], axes[1::2]):
            plot.label_axes(left, escape_text(name, 30))
            plot.draw_dots(left, diagonal)
            left.plot(plot.energy, mean, color=ACCENT_COLOR, label="microcanonical")
            left.legend()
            rows = results.get_curve(group, "offdiagonal_variance", name)
            labels = (r"frequency $\omega$", r"mean $|O_{\alpha\beta}|^2$")
            if rows := [row for row in rows if float(row["mean"]) > 0]:
                draw_curve(right, rows, *labels)
                style.set_log_scale(right)
            else:
                mark_empty(
                    right, "the off-diagonal elements are zero,\nor not stored for this window"
                )
        yield file_name, figure


def draw_entropy(results: Results, group: Group) -> Iterator[Drawing]:
    with results.open_first_run(group) as run:
        if "entropy" not in run or len(run["state"]) == 0:
            return
        plot = EnergyPlot(results, group, run)
        entropies = run["entropy"][()]
    figure, (axes,) = create_panels(1, 1, plot.title)
    plot.label_axes(axes, "half-chain entropy $S$")
    plot.draw_dots(axes, entropies)
    axes.set_ylim(bottom=0)
    yield "entropy", figure
