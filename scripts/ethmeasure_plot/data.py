"""Reads the tables of `ethmeasure summary`, and single runs."""

from __future__ import annotations

import csv
import io
import math
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import h5py

Row = dict[str, str]
Rates = dict[tuple[str, str], tuple[float, float]]  # (quantity, m) -> (rate, error); NaN if missing
WARNINGS = ("small_shells", "degenerate", "unresolved", "weak_symmetry", "inaccurate", "stalled")
SYMMETRIES = (
    *("k", "sz", "reflection", "flip", "z_parity"),
    *("particle_hole", "combined", "total_spin"),
)


class PlotError(Exception):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


def parse_float(row: Row, column: str) -> float:
    return float(row[column]) if row[column] else math.nan


def parse_column(rows: list[Row], column: str) -> list[float]:
    return [parse_float(row, column) for row in rows]


@dataclass
class Group:
    """Runs that differ only in their sample."""

    number: int
    settings: Row
    rows: list[Row] = field(default_factory=list)  # of the table of means

    @property
    def size(self) -> int:
        return int(self.settings["L"])

    @property
    def title(self) -> str:
        return f"{self.rows[0]['label']}; {self.rows[0]['sector']}"

    @property
    def run_count(self) -> int:
        return int(self.rows[0]["runs"])

    def has_warning(self, *warnings: str) -> bool:
        return any(int(self.rows[0][warning]) > 0 for warning in warnings)

    def get_means(self, quantity: str) -> list[Row]:
        """One row for each m or observable, leaving out those that are missing or zero."""
        return [
            row
            for row in self.rows
            if row["quantity"] == quantity and row["mean"] and row["vanishes"] == "0"
        ]


@dataclass
class Series:
    title: str
    groups: list[Group]
    rates: Rates


class Results:
    """Loads from `ethmeasure summary` only the groups that are requested."""

    def __init__(self, files: list[Path], overrides: list[str]) -> None:
        self.files = [file.absolute() for file in files]
        self.overrides = overrides
        self.uses_stored_windows = not any(flag.startswith("--window") for flag in overrides)
        self._groups: dict[int, Group] = {}
        self._series_members: list[tuple[str, list[int], Rates]] | None = None
        self._curves: dict[tuple[int, str, str], list[Row]] = {}

    def _read_table(self, name: str, group_numbers: Iterable[int] = ()) -> Iterator[Row]:
        """Streams the rows of the given groups, or of all groups if none is given."""
        program = shutil.which("ethmeasure")
        if program is None:
            raise PlotError("ethmeasure is neither beside this program nor on PATH", 3)
        command = [program, "summary", *map(str, self.files), "--table", name, *self.overrides]
        command += [f"--group={number}" for number in group_numbers]
        with tempfile.TemporaryFile() as log:
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as process:
                assert process.stdout is not None
                lines = io.TextIOWrapper(process.stdout, "utf-8", errors="replace", newline="")
                for row in csv.DictReader(lines, restval=""):
                    # A leading apostrophe only keeps spreadsheets from parsing a formula.
                    yield {key: sys.intern(cell.removeprefix("'")) for key, cell in row.items()}
            if process.returncode != 0:
                log.seek(0)
                raise PlotError(log.read().decode(errors="replace").strip(), process.returncode)

    def load_groups(self, numbers: Iterable[int] | None = None) -> list[Group]:
        """Returns the groups with these numbers, in the same order; by default all groups."""
        requested = None if numbers is None else list(numbers)
        missing = set(requested or ()).difference(self._groups)
        if requested is None or missing:
            groups: dict[int, Group] = {}
            for row in self._read_table("means", missing):
                number = int(row["group"])
                columns = list(row)
                names = columns[columns.index("sector") + 1 : columns.index("first_run")]
                settings = {name: row[name] for name in names}
                group = groups.setdefault(number, Group(number, settings))
                group.rows.append({key: row[key] for key in columns if key not in settings})
            self._groups.update(groups)
        return [self._groups[n] for n in (sorted(self._groups) if requested is None else requested)]

    def find_series(self, groups: list[Group]) -> list[Series]:
        """Returns the series that contain any of the groups."""
        if self._series_members is None:
            by_number: dict[str, tuple[str, list[int], Rates]] = {}
            for row in self._read_table("fits"):
                title = f"{row['label']}; {row['sector']}"
                members = [int(number) for number in row["groups"].split()]
                _, _, rates = by_number.setdefault(row["series"], (title, members, {}))
                if row["m"]:
                    rate, error = parse_float(row, "rate"), parse_float(row, "error")
                    rates[row["quantity"], row["m"]] = (rate, error)
            self._series_members = list(by_number.values())
        requested = {group.number for group in groups}
        found = [each for each in self._series_members if not requested.isdisjoint(each[1])]
        self.load_groups(number for _, members, _ in found for number in members)  # in one pass
        return [Series(title, self.load_groups(members), rates) for title, members, rates in found]

    def load_curves(self, groups: Iterable[Group]) -> None:
        """Replaces the curves that get_curve() returns by those of the groups."""
        self._curves = {}
        for row in self._read_table("curves", (group.number for group in groups)):
            key = (int(row["group"]), row["curve"], row["observable"])
            self._curves.setdefault(key, []).append(row)

    def get_curve(self, group: Group, name: str, observable: str = "") -> list[Row]:
        return self._curves.get((group.number, name, observable), [])

    @contextmanager
    def open_first_run(self, group: Group) -> Iterator[h5py.Group]:
        name = group.rows[0]["first_run"]
        for path in self.files:
            with h5py.File(path, "r", locking=False) as file:
                if name in file["runs"]:
                    yield file["runs"][name]
                    return
        raise PlotError(f"the run {name} is no longer in its file: rerun the command", 1)
