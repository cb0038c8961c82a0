"""Times the peers of bench/extrapolate.cpp on one thread, as lines of "SECONDS NAME".

Usage: time_extrapolate.py FOLDER, which has faddeev_scipy.py and extrapolate_scipy.py.
"""

import importlib
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import nn


def report(name: str, job: Callable[[], object], repeat: int, items: int = 1) -> None:
    seconds = timeit.repeat(job, timer=time.process_time, number=1, repeat=repeat)
    print(min(seconds) / items, name)


def time_scipy(folder: str) -> None:
    sys.path.insert(0, folder)
    faddeev = importlib.import_module("faddeev_scipy")
    extrapolate = importlib.import_module("extrapolate_scipy")
    volkov = faddeev.MODELS["volkov"]

    def both(nmax: int) -> None:
        faddeev.oscillator_dimer(volkov, nmax, 20.0)
        faddeev.oscillator_trimer(volkov, nmax, 20.0)

    report("scipy/oscillator:10", partial(both, 10), 5)
    report("scipy/oscillator:160", partial(both, 160), 1)
    rows = [
        (nmax, hw, faddeev.oscillator_trimer(volkov, nmax, hw).energy)
        for nmax in range(2, 20, 2)
        for hw in np.linspace(10, 30, 9)
    ]
    table = extrapolate.Table(*np.array(rows).T)
    cuts = extrapolate.PAPER_CUTS["energy"]
    report("scipy/isu", partial(extrapolate.isu, table, cuts, 64), 1, 64)


def time_torch(batch: int, steps: int = 200) -> None:
    hidden = [(nn.Linear(*sizes), nn.ReLU()) for sizes in ((12, 48), (48, 48), (48, 24))]
    network = nn.Sequential(*(part for pair in hidden for part in pair), nn.Linear(24, 1))
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    examples = torch.randn(steps * batch, 13)

    def epoch() -> None:
        for rows in examples[torch.randperm(len(examples))].view(steps, batch, 13):
            optimiser.zero_grad()
            loss = nn.functional.mse_loss(network(rows[:, :12]), rows[:, 12:])
            torch.autograd.backward(loss)
            optimiser.step()

    report(f"torch/tuda_step:{batch}", epoch, 5, steps)


if __name__ == "__main__":
    torch.set_num_threads(1)
    time_scipy(sys.argv[1])
    time_torch(64)
    time_torch(512)
