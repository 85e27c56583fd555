"""The networks, batches and data of benchmarks/nn/networks.cpp."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import networks
import other_networks as other
import torch
from torch import Tensor, nn


@dataclass
class Workload:
    forms: dict[str, Callable[[], nn.Module]]  # Ways to write the same network.
    shape: tuple[int, ...]
    batch: int
    classes: int = 10
    words: int = 0
    dtype: torch.dtype = torch.float32
    adam: bool = False

    def inputs(self, batch: int, channels_last: bool = False) -> list[Tensor]:
        count = max(8, 512 // batch // (1 + math.prod(self.shape) // 10_000), self.words // 4000)
        shape = (batch, *self.shape)
        if self.words:
            return [torch.randint(self.words, shape) for _ in range(count)]
        reordered = channels_last and len(shape) == 4
        layout = torch.channels_last if reordered else torch.contiguous_format
        return [torch.rand(shape, dtype=self.dtype).to(memory_format=layout) for _ in range(count)]


def text_forms(make: Callable[[str], nn.Module]) -> dict[str, Callable[[], nn.Module]]:
    return {f", as {form}": partial(make, form) for form in ("image", "channels", "Conv1d")}


def dense_forms(*sizes: int) -> dict[str, Callable[[], nn.Module]]:
    return {
        "": partial(other.dense, *sizes),
        ", as Conv2d": partial(other.DenseAsConvolutions, *sizes),
    }


WORKLOADS = {
    "colour-cnn": Workload({"": networks.colour_cnn}, (3, 28, 28), 64),
    "title-cnn": Workload(text_forms(networks.title_cnn), (20,), 128, 38, 50_000),
    "kim-cnn": Workload(text_forms(networks.KimCnn), (56,), 50, 2, 20_000),
    "plain-cnn": Workload({"": networks.plain_cnn}, (3, 32, 32), 64),
    "lenet": Workload({"": other.lenet}, (1, 32, 32), 64),
    "mlp": Workload(dense_forms(784, 512, 256, 10), (784,), 64),
    "odd-channels": Workload({"": other.odd_channels}, (3, 32, 32), 64),
    "1x1": Workload({"": other.small_kernels}, (32, 28, 28), 64),
    "7x7": Workload({"": other.large_kernels}, (3, 32, 32), 64),
    "128x128": Workload({"": other.large_images}, (3, 128, 128), 16),
    "1m-words": Workload({"": other.ManyWords}, (32,), 128, words=1_000_000),
    "10k-classes": Workload(dense_forms(256, 256, 10_000), (256,), 64, 10_000),
}
for name in ("lenet", "mlp"):
    WORKLOADS |= {f"{name}-batch-{n}": replace(WORKLOADS[name], batch=n) for n in (1, 7, 512)}
    WORKLOADS[f"{name}-double"] = replace(WORKLOADS[name], dtype=torch.float64)
WORKLOADS["mlp-adam"] = replace(WORKLOADS["mlp"], adam=True)
