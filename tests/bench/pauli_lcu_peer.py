"""Times the measure against a script that calls pauli_lcu on each eigenstate's deviation.

Usage: OMP_NUM_THREADS=1 python tests/bench/pauli_lcu_peer.py build/ethmeasure [L]
It needs h5py and pauli_lcu. The script is handed its eigenvectors, as the measure is.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np
from pauli_lcu import pauli_coefficients


def measure_with_pauli_lcu(psi, energy, half_width, sites):
    index = np.arange(2**sites)
    bodies = np.array([i.bit_count() for i in range(2**sites)])[index[:, None] | index].ravel()
    w = np.empty((len(energy), sites))
    for state, own_energy in enumerate(energy):
        shell = np.flatnonzero(np.abs(energy - own_energy) <= half_width)
        weights = (shell == state) - 1 / len(shell)
        delta = (psi[shell].T * weights) @ psi[shell].conj()
        pauli_coefficients(delta)
        w[state] = 2**sites * np.bincount(bodies, delta.real.ravel() ** 2)[1:]
    return w


def main(program, sites="11"):
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory) / "run.h5"
        command = [program, "--L", sites, "--save-vectors", "all", "--output", output]
        subprocess.run(command, check=True, capture_output=True)
        with h5py.File(output) as file:
            (run,) = file["runs"].values()
            basis = {name: dataset[()] for name, dataset in run["basis"].items()}
            energy, ours, attributes = run["energy"][()], run["deviation_sq"][()], dict(run.attrs)
            psi = np.zeros((len(energy), 2 ** int(sites)), complex)
            addresses = basis["digits"] @ 2 ** np.arange(int(sites))
            psi[:, addresses] = basis["amplitude"] * run["vectors"][()][:, basis["index"]]

    start = time.perf_counter()
    theirs = measure_with_pauli_lcu(psi, energy, attributes["shell_half_width"], int(sites))
    seconds = time.perf_counter() - start
    own_seconds = attributes["seconds_measure"]
    difference = np.abs(ours - theirs).max()
    print(f"pauli_lcu {seconds:.3g} s, ethmeasure {own_seconds:.3g} s", end=": ")
    print(f"{seconds / own_seconds:.0f} times faster (goal 100), differing by {difference:.1g}")
    return 0 if difference < 1e-12 else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
