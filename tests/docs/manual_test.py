"""Runs the manual's `sh` and `python` blocks, a page at a time, and follows its links.

A `toml` block that starts with a comment such as `# chain.toml` is saved under that name.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PAGES = [*Path().glob("README.md"), *sorted(Path("docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#]+)")
RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


class ManualTest(unittest.TestCase):
    def run_page(self, page: Path, directory: Path) -> int:
        command_count = 0
        for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
            if language == "toml" and (name := re.match(r"# ([\w-]+\.toml)\n", code)):
                (directory / name[1]).write_text(code, encoding="utf-8")
            elif language in RUNNERS:
                result = subprocess.run(
                    [*RUNNERS[language], code],
                    cwd=directory,
                    capture_output=True,
                    check=False,
                )
                self.assertEqual(
                    result.returncode, 0, code + result.stderr.decode(errors="replace")
                )
                command_count += 1
        return command_count

    def test_commands_succeed(self) -> None:
        command_count = 0
        for page in PAGES:
            with self.subTest(page=str(page)), tempfile.TemporaryDirectory() as directory:
                shutil.copytree("configs", Path(directory, "configs"))
                command_count += self.run_page(page, Path(directory))
        self.assertGreater(command_count, 0)

    def test_link_targets_exist(self) -> None:
        for page in PAGES:
            for target in LINK.findall(BLOCK.sub("", page.read_text(encoding="utf-8"))):
                with self.subTest(page=str(page), link=target):
                    self.assertTrue((page.parent / target).exists())

    def test_every_flag_is_in_the_settings_page(self) -> None:
        flags = re.findall(
            r"^ +--([\w-]+)", subprocess.getoutput("ethmeasure --help"), re.MULTILINE
        )
        self.assertIn("shell-factor", flags)
        page = Path("docs/settings.md").read_text(encoding="utf-8")
        missing = [flag for flag in flags if not re.search(rf"`(--)?{flag}[` ]", page)]
        self.assertEqual(missing, [])


if __name__ == "__main__":
    unittest.main()
