"""Runs ethmeasure-plot as a user would, and checks what its figures show."""

import csv
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import h5py

sys.path.insert(0, "scripts")
from ethmeasure_plot import eigenstates, trends
from ethmeasure_plot.data import Results
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.figure import Figure

SPECIAL_NAME = r"_$\oops{$, ..\a"
MODEL = f"""
model = "ising"
L = [8, 9]
m-max = 2
entropy = true
shell-factor = 0.5
params = {{ '$W^$' = [0.5, 2] }}
term = [{{ ops = "Z0 Z1", param = '$W^$' }}]
observable = [{{ name = '{SPECIAL_NAME}', ops = "Z0" }}, {{ name = "-x", ops = "X0" }}]
"""


class PlotTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        temporary_directory = tempfile.TemporaryDirectory(prefix="plot test ")
        cls.addClassCleanup(temporary_directory.cleanup)
        cls.directory = Path(temporary_directory.name)
        cls.file = cls.directory / "chain.h5"
        (cls.directory / "chain.toml").write_text(MODEL, encoding="utf-8")
        cls.run_command("ethmeasure", "chain.toml", "--output", "chain.h5").check_returncode()

    @classmethod
    def run_command(cls, *command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command, cwd=cls.directory, capture_output=True, text=True, check=False
        )

    def run_plot(self, *arguments: str) -> list[Path]:
        result = self.run_command("ethmeasure-plot", *arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        return [self.directory / line for line in result.stdout.splitlines()]

    def test_draws_every_figure_despite_special_characters(self) -> None:
        low_resolution = ("--format", "png", "--dpi", "30")
        paths = self.run_plot("chain.h5", "--group", "4", *low_resolution)
        paths += self.run_plot("chain.h5", "--figure", "gap-ratio", *low_resolution)
        single_group_figures = ["weights", "observables", "entropy", "levels", "form-factor"]
        self.assertCountEqual(
            [path.stem for path in paths],
            ["bounds", "deviations", "gap-ratio-coupling-1"]
            + [f"{x}-group4" for x in single_group_figures],
        )
        for path in paths:
            self.assertEqual(path.parent, self.directory / "chain-figures")
            self.assertEqual(path.read_bytes()[1:4], b"PNG")

    def test_writes_pdf_by_default(self) -> None:
        (path,) = self.run_plot(
            "chain.h5", "--figure", "entropy", "--group", "2", "--output", "a/b"
        )
        self.assertEqual(path.read_bytes()[:4], b"%PDF")

    def test_bounds_are_the_stored_ones(self) -> None:
        results = Results([self.file], [])
        ((_, figure),) = trends.draw_bounds(results, results.load_groups([1]))
        with h5py.File(self.file) as file:
            runs = [run for run in file["runs"].values() if run.attrs["param_$W^$"] == 0.5]
            stored = {run.attrs["L"]: run["lambda1_upper"][1] for run in runs}
        line = figure.axes[1].containers[1].lines[0]
        self.assertEqual(dict(line.get_xydata()), stored)

    def run_sweep(self, output_name: str, *flags: str) -> Path:
        """Adds runs to output_name, with shells and a window of several states from L = 6."""
        common_flags = ("--m-max", "2", "--shell-factor", "2", "--window-width", "0.5")
        command = ("ethmeasure", *common_flags, *flags, "--threads", "1", "--output", output_name)
        result = self.run_command(*command)
        self.assertEqual(result.returncode, 0, result.stderr)
        return self.directory / output_name

    def draw_bounds(self, file: Path, *overrides: str) -> dict[str, Figure]:
        results = Results([file], list(overrides))
        return dict(trends.draw_bounds(results, results.load_groups()))

    def test_limit_of_lambda1_is_drawn_only_where_upper_bounds_exceed_it(self) -> None:
        for m_max, expected_count in (("1", 0), ("4", 1)):
            flags = ("--model", "ising", "--L", "7,8", "--shell-factor", "1", "--m-max", m_max)
            name = f"limit-{m_max}.h5"
            self.run_command("ethmeasure", *flags, "--output", name).check_returncode()
            panel = self.draw_bounds(self.directory / name)["bounds"].axes[1]
            limits = [line for line in panel.lines if list(line.get_ydata()) == [2, 2]]
            self.assertEqual(len(limits), expected_count)

    def test_lambda1_band_has_the_stored_bounds_and_the_fitted_rates(self) -> None:
        path = self.run_sweep("band.h5", "--model", "ising", "--L", "6:8", "--lambda1", "bounds")
        figures = self.draw_bounds(path)
        self.assertEqual(list(figures), ["bounds"])
        (panel,) = figures["bounds"].axes
        with h5py.File(path) as file:
            runs = file["runs"].values()
            expected = {(run.attrs["L"], bound) for run in runs for bound in run["lambda1"][1]}
        _, band = (each for each in panel.collections if isinstance(each, PolyCollection))
        self.assertEqual(set(map(tuple, band.get_paths()[0].vertices)), expected)

        fits = self.run_command("ethmeasure", "summary", path.name, "--table", "fits").stdout
        expected_rates = [
            f"{float(row['rate']):.3f} ± {float(row['error']):.3f}".replace("-", "\N{MINUS SIGN}")
            for row in csv.DictReader(fits.splitlines())
            if row["quantity"] in ("lambda1_min", "lambda1_max") and row["m"] == "2"
        ]
        label = panel.get_legend().get_texts()[1].get_text()
        self.assertEqual(label, "$m$ = 2:  " + ",  ".join(expected_rates))

    def test_lambda1_series_share_axes_and_legends_cover_no_panel(self) -> None:
        flags = ("--L", "6,7", "--lambda1", "bounds")
        self.run_sweep("shared.h5", "--model", "ising", *flags)
        path = self.run_sweep("shared.h5", "--model", "xxz", "--param", "W=8:10", *flags)
        figure = self.draw_bounds(path)["bounds"]
        figure.draw_without_rendering()
        self.assertEqual(len(figure.axes), 4)
        self.assertEqual(len({(axes.get_xlim(), axes.get_ylim()) for axes in figure.axes}), 1)
        for panel in figure.axes:
            lower_limit, upper_limit = panel.get_ylim()
            self.assertLess(lower_limit, panel.dataLim.ymin)
            self.assertGreater(upper_limit, 2)
            legend_box = panel.get_legend().get_window_extent()
            self.assertEqual(legend_box.count_overlaps([axes.bbox for axes in figure.axes]), 0)

    def test_lambda1_at_the_noise_floor_is_not_drawn(self) -> None:
        # At fixed k and sz, every one-body operator is constant.
        path = self.run_sweep("zero.h5", "--model", "xxz", "--L", "7,8", "--lambda1", "exact")
        (panel,) = self.draw_bounds(path)["bounds"].axes
        (label,) = panel.get_legend().get_texts()
        self.assertIn("$m$ = 2", label.get_text())
        self.assertGreater(panel.dataLim.ymin, 1e-6)

    def test_lambda2_is_drawn_for_sizes_and_windows_without_lambda1(self) -> None:
        path = self.run_sweep("mixed.h5", "--model", "ising", "--L", "6,7", "--lambda1", "bounds")
        figures = self.draw_bounds(path, "--window-width=0.3")
        self.assertEqual(list(figures), ["bounds"])
        self.assertIn("lower bound", figures["bounds"].axes[0].get_ylabel())
        self.run_sweep("mixed.h5", "--model", "ising", "--L", "8")
        paths = self.run_plot("mixed.h5", "--figure", "bounds")
        self.assertEqual([path.stem for path in paths], ["bounds", "bounds-lambda2"])

    def test_stalled_lambda1_has_open_symbols(self) -> None:
        path = self.run_sweep("stalled.h5", "--model", "ising", "--L", "7,8", "--lambda1", "exact")
        for converged in (True, False):
            with h5py.File(path, "r+") as file:
                (run,) = (run for run in file["runs"].values() if run.attrs["L"] == 8)
                run.attrs.modify("lambda1_converged", converged)
            (panel,) = self.draw_bounds(path)["bounds"].axes
            markers = next(each for each in panel.collections if isinstance(each, PathCollection))
            is_open = tuple(markers.get_facecolor()[-1]) == (1, 1, 1, 1)
            self.assertEqual(is_open, not converged)

    def test_an_observable_keeps_its_name_and_curve(self) -> None:
        results = Results([self.file], [])
        (group,) = results.load_groups([2])
        results.load_curves([group])
        ((_, figure),) = eigenstates.draw_observables(results, group)
        self.assertEqual(figure.axes[0].get_ylabel(), "-x")
        self.assertTrue(figure.axes[1].has_data())

    def test_summary_of_some_groups_has_their_rows_of_the_full_table(self) -> None:
        for table in ("means", "curves", "runs"):
            command = ("ethmeasure", "summary", "chain.h5", "--table", table)
            header, *rows = self.run_command(*command).stdout.splitlines()
            expected = [header, *(row for row in rows if row.startswith(("2,", "3,")))]
            actual = self.run_command(*command, "--group", "3,2", "--group", "3").stdout
            self.assertGreater(len(expected), 2)
            self.assertEqual(actual.splitlines(), expected)

    def test_memory_for_one_group_excludes_the_data_of_the_others(self) -> None:
        sweep = ("--model", "ising", "--L", "8", "--m-max", "0", "--output", "many.h5")
        script = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        plot = ("ethmeasure-plot", "many.h5", "--figure", "levels", "--group", "1")
        peak_kibibytes = []
        for values in ("1", "1:1000"):
            self.run_command("ethmeasure", *sweep, "--param", f"Bx={values}").check_returncode()
            result = self.run_command(sys.executable, "-c", script, *plot)
            self.assertEqual(result.returncode, 0, result.stderr)
            peak_kibibytes.append(int(result.stdout.split()[-1]))
        self.assertLess(peak_kibibytes[1], peak_kibibytes[0] + 20 * 1024)

    def test_reports_errors(self) -> None:
        for status, text, arguments in [
            (2, "cannot read", ["missing.h5"]),
            (2, "use 1 to 4", ["chain.h5", "--group", "5"]),
            (2, "window-width", ["chain.h5", "--window-width", "-1"]),
            (3, "cannot write", ["chain.h5", "--figure", "entropy", "--output", "chain.toml"]),
        ]:
            result = self.run_command("ethmeasure-plot", *arguments)
            self.assertEqual(result.returncode, status, result.stderr)
            self.assertIn(text, result.stderr)


if __name__ == "__main__":
    unittest.main()
