"""The command line of ethmeasure-plot."""

from __future__ import annotations

import argparse
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path

from . import eigenstates, spectra, trends
from .data import Group, PlotError, Results
from .style import Drawing, use_style

MULTI_GROUP_FIGURES = {
    "bounds": trends.draw_bounds,
    "deviations": trends.draw_deviations,
    "gap-ratio": trends.draw_gap_ratio,
}
SINGLE_GROUP_FIGURES = {
    "weights": eigenstates.draw_weights,
    "observables": eigenstates.draw_observables,
    "entropy": eigenstates.draw_entropy,
    "levels": spectra.draw_levels,
    "form-factor": spectra.draw_form_factor,
}
FIGURES = [*MULTI_GROUP_FIGURES, *SINGLE_GROUP_FIGURES]
CURVE_FIGURES = {"observables", "levels", "form-factor"}
SUMMARY_SETTINGS = ("window-center", "window-width", "bulk")
MAX_DEFAULT_GROUPS = 8
CURVE_BATCH_SIZE = 64  # groups whose curves are in memory at once
EXAMPLES = """examples:
  ethmeasure-plot sweep.h5
  ethmeasure-plot small.h5 large.h5 --figure bounds --format png
  ethmeasure-plot sweep.h5 --group 3,7 --figure levels --output figures"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="ethmeasure-plot",
        description="Draw every figure for which the results files have data, and print its path.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("files", metavar="FILE", nargs="+", type=Path, help="results files")
    add("--output", metavar="DIRECTORY", type=Path, help="[the first FILE's name, with -figures]")
    add("--format", choices=("pdf", "png"), default="pdf", type=str.lower, help="[pdf]")
    add("--dpi", type=int, default=200, help="dots per inch, from 30 to 1200 [200]")
    add("--figure", metavar="NAMES", action="append", help="only these: " + ", ".join(FIGURES))
    add("--group", metavar="NUMBERS", action="append", help="as summary numbers them, or all")
    for setting in SUMMARY_SETTINGS:
        add(f"--{setting}", dest=setting, metavar="VALUE", help="as for ethmeasure summary")
    arguments = parser.parse_args()
    arguments.figure = split_list(arguments.figure)
    arguments.group = split_list(arguments.group)
    for name in arguments.figure:
        if name not in FIGURES:
            parser.error(f"there is no figure '{name}': use {', '.join(FIGURES)}")
    if not 30 <= arguments.dpi <= 1200:
        parser.error("--dpi must be from 30 to 1200")
    return arguments


def split_list(values: list[str] | None) -> list[str]:
    return [word.strip().lower() for value in values or [] for word in value.split(",")]


def select_groups(results: Results, group_arguments: list[str]) -> list[Group]:
    if group_arguments in ([], ["all"]):
        return results.load_groups()
    for argument in group_arguments:
        if not argument.isdecimal():
            raise PlotError(f"--group {argument} is not a group number, nor 'all' alone", 2)
    return results.load_groups(sorted({int(argument) for argument in group_arguments}))


def select_representative_groups(groups: list[Group]) -> list[Group]:
    """Returns at most MAX_DEFAULT_GROUPS groups, evenly spaced among those of each model's largest size."""
    largest: dict[str, int] = {}
    for group in groups:
        model = group.settings["model"]
        largest[model] = max(largest.get(model, 0), group.size)
    selected = [group for group in groups if group.size == largest[group.settings["model"]]]
    if len(selected) > MAX_DEFAULT_GROUPS:
        step = (len(selected) - 1) / (MAX_DEFAULT_GROUPS - 1)
        selected = [selected[round(i * step)] for i in range(MAX_DEFAULT_GROUPS)]
    if len(selected) < len(groups):
        print(
            f"drawing {len(selected)} of the {len(groups)} groups singly: choose others with --group",
            file=sys.stderr,
        )
    return selected


def draw_figures(
    results: Results, names: list[str], group_arguments: list[str]
) -> Iterator[Drawing]:
    groups = select_groups(results, group_arguments)
    for name, draw_many in MULTI_GROUP_FIGURES.items():
        if name in names:
            yield from draw_many(results, groups)
    draw_functions = [draw for name, draw in SINGLE_GROUP_FIGURES.items() if name in names]
    if not draw_functions:
        return
    selected = groups if group_arguments else select_representative_groups(groups)
    for start in range(0, len(selected), CURVE_BATCH_SIZE):
        batch = selected[start : start + CURVE_BATCH_SIZE]
        if CURVE_FIGURES.intersection(names):
            results.load_curves(batch)
        for group, draw in itertools.product(batch, draw_functions):
            for name, figure in draw(results, group):
                yield f"{name}-group{group.number}", figure


def write_figures(arguments: argparse.Namespace) -> None:
    values = vars(arguments)
    overrides = [
        f"--{name}={values[name]}" for name in SUMMARY_SETTINGS if values[name] is not None
    ]
    results = Results(arguments.files, overrides)
    output_directory = arguments.output or Path(arguments.files[0].stem + "-figures")
    use_style()
    drawn = False
    for name, figure in draw_figures(results, arguments.figure or FIGURES, arguments.group):
        path = output_directory / f"{name}.{arguments.format}"
        try:
            output_directory.mkdir(parents=True, exist_ok=True)
            figure.savefig(path, dpi=arguments.dpi)
        except OSError as error:
            raise PlotError(f"cannot write '{path}': {error.strerror}", 3) from error
        print(path)
        drawn = True
    if not drawn:
        raise PlotError(
            "the runs hold nothing for these figures: bounds and deviations need several sizes, "
            "gap-ratio a swept coupling, entropy --entropy, and observables --observable",
            2,
        )


def main() -> int:
    try:
        write_figures(parse_arguments())
    except PlotError as error:
        print(f"ethmeasure-plot: {error}", file=sys.stderr)
        return error.status
    return 0


if __name__ == "__main__":
    sys.exit(main())
