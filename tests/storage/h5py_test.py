"""Runs ethmeasure on results files that h5py has open or has edited."""

import subprocess
import tempfile
import unittest
from pathlib import Path

import h5py

SWEEP = ("--L", "5", "--output", "out.h5", "--sample")


class EditedResults(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.directory = Path(scratch.name)
        self.path = self.directory / "out.h5"

    def run_program(self, status, message, *arguments, program="ethmeasure"):
        result = subprocess.run(
            [program, *arguments], cwd=self.directory, capture_output=True, text=True, check=False
        )
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertIn(message, result.stderr)
        return result.stdout

    def test_writer_keeps_its_edits_and_job_keeps_its_work(self):
        self.run_program(0, "", *SWEEP, "0:999")
        for locking, last_sample in [(True, 1000), (False, 1001)]:
            job = (*SWEEP, f"0:{last_sample}")
            with h5py.File(self.path, "r+", locking=locking) as file:
                for run in file["runs"].values():
                    for index in range(8):
                        run.attrs[f"fit_{locking}_{index}"] = [0.5] * 100
                self.run_program(3, "open for writing", *job)
                self.run_program(3, "open for writing", "merge", "out.h5")
            self.run_program(0, f"to do: 0 of {last_sample + 1}", *job)
            with h5py.File(self.path) as file:
                is_edited = [f"fit_{locking}_7" in run.attrs for run in file["runs"].values()]
            self.assertEqual((sum(is_edited), len(is_edited)), (last_sample, last_sample + 1))

    def test_reader_does_not_block_a_job(self):
        self.run_program(0, "", *SWEEP, "0")
        with h5py.File(self.path) as file:
            self.run_program(0, "to do: 1 of 2", *SWEEP, "0:1")
            self.assertEqual([run.attrs["sample"] for run in file["runs"].values()], [0])

    def test_damaged_file_is_never_complete(self):
        job = (*SWEEP, "0:39")
        self.run_program(0, "", *job)
        damaged = self.path.read_bytes().replace(b"shell_size\0", b"shell_sizE\0", 1)
        self.path.write_bytes(damaged)
        for arguments in [
            job,
            (*job, "--dry-run"),
            (*job, "--shard", "0/2"),
            (*SWEEP, "40"),
            ("merge", "out.h5"),
        ]:
            self.run_program(2, "1 of its 40 runs cannot be read", *arguments)
        self.assertEqual(self.path.read_bytes(), damaged)
        self.path.rename(self.directory / "damaged.h5")
        self.run_program(0, "to do: 0 of 1", *SWEEP, "40")

    def test_user_entries_under_runs_are_skipped(self):
        self.run_program(0, "", *SWEEP, "0:1")
        expected = self.run_program(0, "", "summary", "out.h5", "--csv")
        with h5py.File(self.path, "r+") as file:
            file["runs/means"] = [1.0, 2.0]
            file["runs/fits/energy"] = [3.0]
            file["runs/elsewhere"] = h5py.ExternalLink("absent.h5", "/")
        self.assertEqual(self.run_program(0, "", "summary", "out.h5", "--csv"), expected)
        self.run_program(0, "", *SWEEP, "0:2", "--shard", "0/1")
        self.run_program(0, "3, of which new: 1", "merge", "out.h5")
        self.run_program(0, "to do: 1 of 4", *SWEEP, "0:3")
        self.run_program(0, "", "out.h5", "--figure", "weights", program="ethmeasure-plot")
        with h5py.File(self.path) as file:
            self.assertEqual(list(file["runs/means"]), [1.0, 2.0])


if __name__ == "__main__":
    unittest.main()
