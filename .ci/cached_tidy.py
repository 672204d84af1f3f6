"""Runs clang-tidy on a build's source files, except those that passed before with the same inputs.

The inputs of a file are its compile command, the contents of every file that it includes, its
clang-tidy configuration, the clang-tidy binary and this script. The checkout's path is not one.
"""

import argparse
import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"
CLANG_SCAN_DEPS = "clang-scan-deps-22"
MAX_UNUSED_SECONDS = 30 * 24 * 3600


def read_output(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


@cache
def hash_file(path: str | Path) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


@cache
def read_config(directory: Path) -> str:
    config = read_output(CLANG_TIDY, "--dump-config", directory / "any.cpp", "--")
    return re.sub(r"^User:.*\n", "", config, flags=re.MULTILINE)


def scan_dependencies(entries: list[dict[str, str]], job_count: int) -> dict[Path, list[str]]:
    """Maps each entry's source file to all files that the preprocessor reads, itself included."""
    with tempfile.TemporaryDirectory() as directory:
        database = Path(directory, "compile_commands.json")
        database.write_text(json.dumps(entries), encoding="utf-8")
        output = read_output(
            CLANG_SCAN_DEPS,
            f"--compilation-database={database}",
            "--format=experimental-full",
            "-j",
            str(job_count),
        )
    dependencies: dict[Path, list[str]] = {}
    for unit in json.loads(output)["translation-units"]:
        for command in unit["commands"]:
            source = Path(command["input-file"]).resolve()
            dependencies.setdefault(source, []).extend(command["file-deps"])
    return dependencies


def compute_keys(build_directory: Path, job_count: int) -> dict[Path, str]:
    """Maps each source file outside build_directory to the hash of its inputs."""
    database = build_directory / "compile_commands.json"
    entries = [
        entry
        for entry in json.loads(database.read_text(encoding="utf-8"))
        if not Path(entry["file"]).resolve().is_relative_to(build_directory)
    ]
    commands: dict[Path, list[str]] = {}
    for entry in entries:
        commands.setdefault(Path(entry["file"]).resolve(), []).append(entry["command"])
    dependencies = scan_dependencies(entries, job_count)
    tool = [
        read_output(CLANG_TIDY, "--version"),
        hash_file(shutil.which(CLANG_TIDY) or CLANG_TIDY),
        hash_file(__file__),
    ]
    checkout = re.search(
        r"^CMAKE_HOME_DIRECTORY:\w+=(.*)$",
        (build_directory / "CMakeCache.txt").read_text(encoding="utf-8"),
        flags=re.MULTILINE,
    )
    assert checkout is not None
    keys = {}
    for source, source_commands in commands.items():
        inputs = [*tool, read_config(source.parent), *source_commands]
        inputs += [f"{hash_file(path)} {path}" for path in dependencies[source]]
        text = "\n".join(inputs).replace(checkout[1], "<checkout>")
        keys[source] = hashlib.sha256(text.encode()).hexdigest()
    return keys


def check_file(source: Path, build_directory: Path, stamp: Path) -> bool:
    """Runs clang-tidy on source, and creates stamp if it passes."""
    result = subprocess.run(
        [CLANG_TIDY, "-p", build_directory, "--quiet", source],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    print(re.sub(r"^\d+ warnings? generated\.\n", "", result.stdout, flags=re.MULTILINE), end="")
    if result.returncode == 0:
        stamp.touch()
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build_directory", type=Path)
    parser.add_argument("cache_directory", type=Path)
    parser.add_argument("sources", type=Path, nargs="*", help="default: all")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_intermixed_args()
    build_directory = arguments.build_directory.resolve()
    arguments.cache_directory.mkdir(parents=True, exist_ok=True)

    keys = compute_keys(build_directory, arguments.jobs)
    sources = [source.resolve() for source in arguments.sources] or list(keys)
    stamps = {source: arguments.cache_directory / keys[source] for source in sources}
    changed = [source for source in sources if not stamps[source].exists()]
    for source in set(sources).difference(changed):
        stamps[source].touch()
    for stamp in arguments.cache_directory.iterdir():
        if stamp.stat().st_mtime < time.time() - MAX_UNUSED_SECONDS:
            stamp.unlink(missing_ok=True)

    print(f"clang-tidy: checking {len(changed)} of {len(sources)} files", flush=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        checks = [pool.submit(check_file, each, build_directory, stamps[each]) for each in changed]
    return 0 if all(check.result() for check in checks) else 1


if __name__ == "__main__":
    sys.exit(main())
