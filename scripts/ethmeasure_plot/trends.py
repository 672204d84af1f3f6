"""Means against the size, or against a coupling."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation

from . import style
from .data import SYMMETRIES, WARNINGS, Group, Results, Row, Series, parse_column, parse_float
from .style import ENSEMBLES, Drawing, create_panels, escape_text, get_ordered_colors, paginate

SERIES_PER_PAGE = 6
LINES_PER_PAGE = 10
COUPLING_PREFIX = "param_"
LAMBDA1_BOUNDS = ("lambda1_min", "lambda1_max")
LEGEND_ROW_HEIGHT = 0.18  # inches

Point = tuple[float, Row, bool]  # x, its mean, and whether its group has a warning


def draw_line(axes: Axes, points: list[Point], color: Any, label: str | None = None) -> None:
    x, rows, warnings = map(list, zip(*sorted(points, key=lambda point: point[0])))
    y = parse_column(rows, "mean")
    errors = [float(row["error"] or 0) for row in rows]
    axes.errorbar(x, y, errors, color=color, elinewidth=0.7)
    axes.plot([], [], "o-", color=color, label=label)
    faces = ["white" if has_warning else color for has_warning in warnings]
    axes.scatter(x, y, 12, facecolors=faces, edgecolors=[color], linewidths=0.8, zorder=3)


def collect_size_lines(series: Series, quantity: str, column: str) -> dict[str, list[Point]]:
    """The points of a quantity, for each value of `column`."""
    lines: dict[str, dict[int, Point]] = {}
    # Where several groups of one size have it, the fit too takes the one with the most runs.
    for group in sorted(series.groups, key=lambda each: -each.run_count):
        for row in group.get_means(quantity):
            point = (group.size, row, group.has_warning(*WARNINGS))
            lines.setdefault(row[column], {}).setdefault(group.size, point)
    return {key: list(points.values()) for key, points in lines.items()}


def get_m_colors(body_counts: Iterable[str]) -> dict[str, Any]:
    """Returns a color for each m from 1 to the largest of body_counts."""
    colors = get_ordered_colors(max(map(int, body_counts)))
    return {str(m): color for m, color in enumerate(colors, start=1)}


def add_warning_note(figure: Figure, page: Sequence[Series]) -> None:
    if any(group.has_warning(*WARNINGS) for series in page for group in series.groups):
        note = "open symbols: runs with a warning, which `ethmeasure summary` names"
        figure.supxlabel(
            escape_text(note, int(15 * figure.get_figwidth())), fontsize=8, color="0.3"
        )


def draw_against_size(
    name: str, all_series: Sequence[Series], quantities: dict[str, str], column: str
) -> Iterator[Drawing]:
    """Two panels for each series, with a line for each m or observable."""
    first = next(iter(quantities))
    drawn = [series for series in all_series if collect_size_lines(series, first, column)]
    for file_name, page in paginate(name, drawn, SERIES_PER_PAGE):
        keys = sorted({key for series in page for key in collect_size_lines(series, first, column)})
        if column == "m":
            colors = get_m_colors(keys)
        else:
            colors = dict(zip(keys, get_ordered_colors(len(keys))))
        series_per_row = 2 if len(page) > 3 else 1
        figure, axes = create_panels(-(-len(page) // series_per_row), 2 * series_per_row)
        if series_per_row == 2:
            figure.set_size_inches(figure.get_size_inches() * (0.78, 0.95))
        for index, series in enumerate(page):
            pair = axes[2 * index : 2 * index + 2]
            pair[0].set_title(
                escape_text(series.title, 90 if series_per_row == 1 else 66), loc="left"
            )
            for panel, (quantity, label) in zip(pair, quantities.items()):
                for key, points in collect_size_lines(series, quantity, column).items():
                    draw_line(panel, points, colors[key], escape_text(key, 20))
                if quantity == "lambda1_upper" and panel.dataLim.ymax > style.MAX_LAMBDA1:
                    style.draw_lambda1_limit(panel)
                panel.set(xlabel="$L$", ylabel=label)
                style.set_log_scale(panel)
                style.set_integer_ticks(panel)
            if column != "m":
                pair[1].legend(loc="center left", bbox_to_anchor=(1, 0.5))
        for unused in axes[2 * len(page) :]:
            unused.set_axis_off()
        if column == "m":
            style.add_m_colorbar(figure, axes, len(colors))
        add_warning_note(figure, page)
        yield file_name, figure


def format_rate(series: Series, quantity: str, m: str) -> str:
    rate, error = series.rates.get((quantity, m), (math.nan, math.nan))
    if math.isnan(rate):
        return "no fit"
    text = f"{rate:.3f}" if math.isnan(error) else f"{rate:.3f} ± {error:.3f}"
    return text.replace("-", "\N{MINUS SIGN}")


def draw_lambda1_bands(axes: Axes, series: Series, colors: dict[str, Any]) -> None:
    """Draws a band between the bounds on Λ₁ for each m, and their rates in a legend below."""
    lower_lines, upper_lines = (collect_size_lines(series, name, "m") for name in LAMBDA1_BOUNDS)
    for m in sorted(upper_lines, key=int):
        rates = ",  ".join(format_rate(series, quantity, m) for quantity in LAMBDA1_BOUNDS)
        draw_line(axes, upper_lines[m], colors[m], f"$m$ = {m}:  {rates}")
        if m not in lower_lines:
            continue
        draw_line(axes, lower_lines[m], colors[m])
        lower, upper = (
            {size: parse_float(row, "mean") for size, row, _ in lines[m]}
            for lines in (lower_lines, upper_lines)
        )
        sizes = sorted(lower.keys() & upper.keys())
        edges = [lower[size] for size in sizes], [upper[size] for size in sizes]
        axes.fill_between(sizes, *edges, color=colors[m], alpha=0.25)
    # The offset, in inches, clears the tick labels and the x label at any height of the axes.
    offset = ScaledTranslation(0, -0.36, axes.figure.dpi_scale_trans)
    axes.legend(
        title="decay rate of the lower, upper bound",
        title_fontsize=8,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=axes.transAxes + offset,
    )


def draw_lambda1(name: str, all_series: Sequence[Series]) -> Iterator[Drawing]:
    """One panel for each series. The panels of a page share both axes."""
    for file_name, page in paginate(name, all_series, SERIES_PER_PAGE):
        body_counts = [list(collect_size_lines(series, "lambda1_max", "m")) for series in page]
        colors = get_m_colors(m for counts in body_counts for m in counts)
        row_count = 1 if len(page) <= 3 else 2
        column_count = -(-len(page) // row_count)
        figure, axes = create_panels(row_count, column_count)
        legend_height = LEGEND_ROW_HEIGHT * (max(map(len, body_counts)) + 4)
        figure.set_figheight(row_count * (style.PANEL_HEIGHT + legend_height))
        figure.set_figwidth(figure.get_figwidth() + 0.5)  # for the label of the limit
        for index, (panel, series) in enumerate(zip(axes, page)):
            if index > 0:
                panel.sharex(axes[0])
                panel.sharey(axes[0])
            draw_lambda1_bands(panel, series, colors)
            is_last_column = (index + 1) % column_count == 0 or index + 1 == len(page)
            style.draw_lambda1_limit(panel, labeled=is_last_column)
            title_lines = [escape_text(line, 48) for line in series.title.rsplit("; ", 1)]
            panel.set_title("\n".join(title_lines), loc="left")
            panel.set(xlabel="$L$", ylabel=r"$\Lambda_1$" if index % column_count == 0 else "")
        axes[0].set_yscale("log")
        axes[0].set_ylim(bottom=min(axes[0].get_ylim()[0], 0.45))  # include the ticks 0.5 and 1
        style.set_log_scale(axes[0])
        style.set_integer_ticks(axes[0])
        for unused in axes[len(page) :]:
            unused.set_axis_off()
        add_warning_note(figure, page)
        yield file_name, figure


def get_sizes(series: Series, quantity: str) -> set[int]:
    """Returns the sizes at which the quantity is above its noise floor for some m."""
    return {group.size for group in series.groups if group.get_means(quantity)}


def draw_bounds(results: Results, groups: list[Group]) -> Iterator[Drawing]:
    """Draws Λ₁ where runs have it, and Λ₂ with √D Λ₂ for each series with a size that lacks it."""
    all_series = results.find_series(groups)
    with_lambda1 = [series for series in all_series if get_sizes(series, "lambda1_max")]
    yield from draw_lambda1("bounds", with_lambda1)
    incomplete = [
        series
        for series in all_series
        if get_sizes(series, "lambda2") - get_sizes(series, "lambda1_max")
    ]
    quantities = {
        "lambda2": f"lower bound {style.LOWER_BOUND}",
        "lambda1_upper": f"upper bound {style.UPPER_BOUND}",
    }
    name = "bounds-lambda2" if with_lambda1 else "bounds"
    yield from draw_against_size(name, incomplete, quantities, "m")


def draw_deviations(results: Results, groups: list[Group]) -> Iterator[Drawing]:
    quantities = {"largest_deviation": "largest deviation", "rms_deviation": "r.m.s. deviation"}
    return draw_against_size("deviations", results.find_series(groups), quantities, "observable")


def collect_coupling_lines(groups: list[Group], coupling: str) -> list[list[Group]]:
    """Groups that differ only in this coupling. A value that changes the sector stands alone."""

    def get_other_settings(group: Group, *ignored: str) -> tuple[str, ...]:
        return tuple(value for key, value in group.settings.items() if key not in ignored)

    values: dict[tuple[str, ...], set[str]] = {}
    lines: dict[tuple[str, ...], list[Group]] = {}
    for group in sorted(groups, key=lambda each: each.size):
        if group.settings[coupling] and group.get_means("mean_gap_ratio"):
            swept = values.setdefault(get_other_settings(group, coupling, *SYMMETRIES), set())
            swept.add(group.settings[coupling])
            lines.setdefault(get_other_settings(group, coupling), []).append(group)
    return [
        line
        for line in lines.values()
        if len(values[get_other_settings(line[0], coupling, *SYMMETRIES)]) > 1
    ]


def format_line_label(group: Group, others: Sequence[Group], coupling: str) -> str:
    parts = [
        f"{key.removeprefix(COUPLING_PREFIX)} = {value}"
        for key, value in group.settings.items()
        if key not in (coupling, "filling", "m_max", *SYMMETRIES)
        and value
        and (key == "L" or any(other.settings[key] != value for other in others))
    ]
    if any(other.rows[0]["sector"] != group.rows[0]["sector"] for other in others):
        parts.append(group.rows[0]["sector"])
    return escape_text(", ".join(parts), 30)


def draw_gap_ratio(results: Results, groups: list[Group]) -> Iterator[Drawing]:
    couplings = [name for name in groups[0].settings if name.startswith(COUPLING_PREFIX)]
    for index, coupling in enumerate(couplings):
        name = coupling.removeprefix(COUPLING_PREFIX)
        tag = name if re.fullmatch("[A-Za-z0-9]{1,40}", name) else f"coupling-{index + 1}"
        lines = collect_coupling_lines(groups, coupling)
        for file_name, page in paginate(f"gap-ratio-{tag}", lines, LINES_PER_PAGE):
            first_groups = [line[0] for line in page]
            figure, (axes,) = create_panels(
                1, 1, ", ".join({g.settings["model"]: 0 for g in first_groups})
            )
            figure.set_figwidth(1.45 * style.PANEL_WIDTH)
            for line, color in zip(page, get_ordered_colors(len(page))):
                points = [
                    (
                        parse_float(group.settings, coupling),
                        row,
                        group.has_warning("degenerate", "unresolved", "weak_symmetry"),
                    )
                    for group in line
                    for row in group.get_means("mean_gap_ratio")
                ]
                draw_line(axes, points, color, format_line_label(line[0], first_groups, coupling))
            for ensemble, (color, dashes) in ENSEMBLES.items():
                expected = parse_float(first_groups[0].get_means("mean_gap_ratio")[0], ensemble)
                axes.axhline(expected, color=color, ls=dashes, label=ensemble)
            axes.set(xlabel=escape_text(name), ylabel=r"mean gap ratio $\langle r \rangle$")
            axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
            yield file_name, figure
