"""Styles and layout helpers shared by all figures."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import matplotlib
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

Drawing = tuple[str, Figure]  # with the name of its file
Item = TypeVar("Item")

PANEL_WIDTH = 3.4  # inches: a column of a journal
PANEL_HEIGHT = 2.5
DATA_COLOR = "#0072B2"
ACCENT_COLOR = "#D55E00"
ENSEMBLES = {"Poisson": ("#009E73", ":"), "GOE": (ACCENT_COLOR, "-"), "GUE": ("#333333", "--")}
LOWER_BOUND = r"$\Lambda_2$"
UPPER_BOUND = r"$\sqrt{D}\,\Lambda_2$"
MAX_LAMBDA1 = 2.0  # the trace norm of a difference of two density matrices is at most 2


def use_style() -> None:
    settings: dict[Any, Any] = {
        "font.size": 9,
        "axes.titlesize": 9,
        "figure.titlesize": 9,
        "legend.fontsize": 8,
        "legend.frameon": False,
        "lines.linewidth": 1.1,
        "lines.markersize": 3.5,
        "xtick.direction": "in",
        "ytick.direction": "in",
        "xtick.top": True,
        "ytick.right": True,
        "pdf.fonttype": 42,  # journals refuse Type 3 fonts
        "text.usetex": False,
    }
    matplotlib.rcParams.update(settings)


def escape_text(text: str, width: int = 50) -> str:
    """Wraps text at width, and escapes it for mathtext and legends."""
    lines = textwrap.fill(text.replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"), width)
    return (" " if text.startswith("_") else "") + lines.replace("$", r"\$")


def create_panels(rows: int, columns: int, title: str = "") -> tuple[Figure, list[Axes]]:
    size = (columns * PANEL_WIDTH, rows * PANEL_HEIGHT + (0.25 if title else 0))
    figure = Figure(figsize=size, layout="constrained")
    if title:
        figure.suptitle(escape_text(title, 50 * columns))
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def paginate(
    name: str, items: Sequence[Item], page_size: int
) -> Iterator[tuple[str, Sequence[Item]]]:
    for first in range(0, len(items), page_size):
        suffix = f"-page{first // page_size + 1}" if len(items) > page_size else ""
        yield name + suffix, items[first : first + page_size]


def get_ordered_colors(count: int) -> list[Any]:
    return [matplotlib.colormaps["viridis"](0.9 * i / max(count - 1, 1)) for i in range(count)]


def add_m_colorbar(figure: Figure, axes: list[Axes], count: int) -> None:
    """Adds a color bar that maps get_ordered_colors(count) to m = 1 ... count."""
    edges = [m + 0.5 for m in range(count + 1)]
    scale = ScalarMappable(BoundaryNorm(edges, count), ListedColormap(get_ordered_colors(count)))
    ticks = MaxNLocator(integer=True, min_n_ticks=1, nbins=14, steps=[1, 2, 5, 10])
    bar = figure.colorbar(scale, ax=axes, ticks=ticks, aspect=25 + 5 * len(axes), pad=0.02)
    bar.ax.minorticks_off()
    bar.ax.set_title("$m$")


def set_integer_ticks(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))


def set_log_scale(axes: Axes) -> None:
    """Must be called after drawing, since it reads the y limits."""
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    if 3 * low < high < 300 * low:  # too few powers of ten to read the axis by
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 50 * low else (1, 3)))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter(NullFormatter())


def draw_lambda1_limit(axes: Axes, labeled: bool = True) -> None:
    """Draws a dashed line at MAX_LAMBDA1, with its label to the right of the axes."""
    axes.axhline(MAX_LAMBDA1, color="0.4", linestyle="--", linewidth=0.8, zorder=1)
    if not labeled:
        return
    axes.annotate(
        r"$\Lambda_1 \leq 2$",
        (1, MAX_LAMBDA1),
        xycoords=("axes fraction", "data"),
        xytext=(3, 0),
        textcoords="offset points",
        va="center",
        color="0.3",
        fontsize=8,
    )


def mark_empty(axes: Axes, reason: str) -> None:
    axes.text(0.5, 0.5, reason, ha="center", va="center", color="gray", transform=axes.transAxes)
    axes.set(xticks=[], yticks=[])
