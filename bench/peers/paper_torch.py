"""The paper's boosted VAE ensemble (Sec. IV.1) in plain PyTorch: a speed and accuracy baseline.

python paper_torch.py --steps 300      time per training step and per decoded potential
python paper_torch.py --members 8      the whole pretext task, with test losses
"""

import argparse
import time

import numpy as np
import torch
from torch import Tensor, nn

from paper_scipy import STEPS, random_scaled_potential

BATCH, EPOCHS, BETA, LATENT = 30, 10, 1e-4, 3


class Vae(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = nn.Sequential(
            nn.Unflatten(1, (1, STEPS)),
            nn.Conv1d(1, 16, 3, 3), nn.GELU(),
            nn.Conv1d(16, 16, 3, 3), nn.GELU(),
            nn.Flatten(), nn.Linear(1776, 2 * LATENT),
        )  # fmt: skip
        self.decoder = nn.Sequential(
            nn.Linear(LATENT, 1776), nn.Unflatten(1, (16, 111)),
            nn.ConvTranspose1d(16, 16, 3, 3), nn.GELU(),
            nn.ConvTranspose1d(16, 1, 3, 3), nn.GELU(),
            nn.Flatten(), nn.Linear(999, STEPS),
        )  # fmt: skip

    def loss(self, x: Tensor) -> Tensor:
        mean, log_sigma = self.encoder(x).chunk(2, dim=1)
        decoded = self.decoder(mean + torch.randn_like(mean) * log_sigma.exp())
        divergence = -0.5 * (1 + 2 * log_sigma - mean**2 - (2 * log_sigma).exp()).sum(1).mean()
        return (decoded - x).abs().mean() + BETA * divergence

    @torch.no_grad()
    def reconstruct(self, x: Tensor) -> Tensor:
        return torch.cat([self.decoder(self.encoder(c)[:, :LATENT]) for c in x.split(1000)])


def step(vae: Vae, adam: torch.optim.Adam, batch: Tensor) -> None:
    adam.zero_grad()
    vae.loss(batch).backward()
    adam.step()


def train(data: Tensor) -> Vae:
    vae = Vae().to(data.device)
    adam = torch.optim.Adam(vae.parameters(), fused=True)
    for epoch in range(EPOCHS):
        adam.param_groups[0]["lr"] = 1e-3 / 2**epoch
        for rows in torch.randperm(len(data), device=data.device).split(BATCH):
            step(vae, adam, data[rows])
    return vae


def boost(scaled: Tensor, members: int) -> tuple[list[Vae], Tensor, Tensor]:
    """Algorithm 3 on 30,000 training rows; the remaining rows are the test set."""
    mean, deviation = scaled[:30_000].mean(0), scaled[:30_000].std(0)
    residual = (scaled - mean) / deviation.clamp_min(1e-12)  # the last feature is always 0
    ensemble = []
    for member in range(members):
        start = time.perf_counter()
        ensemble.append(train(residual[:30_000]))
        residual = residual - ensemble[-1].reconstruct(residual)
        test = residual[30_000:].abs()
        print(
            f"member {member + 1}: test L1 {test.mean():.3e} standardised, "
            f"{(test * deviation).mean():.3e} scaled, {time.perf_counter() - start:.1f} s",
            flush=True,
        )
    return ensemble, mean, deviation


def time_steps(count: int) -> None:
    vae, batch, latent = Vae(), torch.randn(BATCH, STEPS), torch.randn(1000, LATENT)
    adam = torch.optim.Adam(vae.parameters(), fused=True)
    seconds = []
    for _ in range(count):
        start = time.perf_counter()
        step(vae, adam, batch)
        seconds.append(time.perf_counter() - start)
    print(f"training step: {np.median(seconds) * 1e3:.2f} ms on {torch.get_num_threads()} threads")
    seconds = []
    with torch.inference_mode():
        for _ in range(10):
            start = time.perf_counter()
            vae.decoder(latent)
            seconds.append(time.perf_counter() - start)
    print(f"decoding, 8 members: {np.median(seconds) * 8e3:.0f} us per potential")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--members", type=int, default=8)
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    if args.steps:
        time_steps(args.steps)
        return
    rng = np.random.default_rng(0)
    scaled = np.array([random_scaled_potential(rng) for _ in range(33_000)], dtype=np.float32)
    boost(torch.from_numpy(scaled).to(args.device), args.members)


if __name__ == "__main__":
    main()
