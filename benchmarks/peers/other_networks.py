"""The networks of benchmarks/nn/other_networks.hpp in PyTorch."""

import itertools

from torch import Tensor, nn


def conv(inputs: int, filters: int, size: int, padded: bool = True) -> nn.Module:
    layer = nn.Conv2d(inputs, filters, size, padding=size // 2 if padded else 0)
    return nn.Sequential(layer, nn.ReLU(inplace=True))


def pool() -> nn.Module:
    return nn.MaxPool2d(2)


def dense(*sizes: int) -> nn.Module:
    layers: list[nn.Module] = [nn.Flatten()]
    for inputs, units in itertools.pairwise(sizes):
        layers += [nn.Linear(inputs, units), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers[:-1])


class DenseAsConvolutions(nn.Module):
    """The batch as one column of pixels. oneDNN then does the products, on some CPUs faster."""

    def __init__(self, *sizes: int) -> None:
        super().__init__()
        hidden = [conv(inputs, units, 1) for inputs, units in itertools.pairwise(sizes[:-1])]
        self.layers = nn.Sequential(*hidden, nn.Conv2d(sizes[-2], sizes[-1], 1))

    def forward(self, x: Tensor) -> Tensor:
        column = x.view(1, len(x), 1, -1).permute(0, 3, 1, 2)
        return self.layers(column).permute(0, 2, 3, 1).reshape(len(x), -1)


def lenet() -> nn.Module:
    first, second = conv(1, 6, 5, padded=False), conv(6, 16, 5, padded=False)
    return nn.Sequential(first, pool(), second, pool(), dense(400, 120, 84, 10))


def odd_channels() -> nn.Module:
    maps = [conv(3, 5, 3), conv(5, 17, 3), pool(), conv(17, 100, 3), pool()]
    return nn.Sequential(*maps, dense(8 * 8 * 100, 10))


def small_kernels() -> nn.Module:
    maps = [conv(32, 128, 1), conv(128, 32, 1), conv(32, 64, 1), pool()]
    return nn.Sequential(*maps, dense(14 * 14 * 64, 10))


def large_kernels() -> nn.Module:
    return nn.Sequential(conv(3, 32, 7), pool(), conv(32, 64, 7), dense(16 * 16 * 64, 10))


def large_images() -> nn.Module:
    maps = [conv(3, 32, 3), conv(32, 32, 3), pool(), conv(32, 64, 3), pool(), conv(64, 64, 3)]
    return nn.Sequential(*maps, pool(), dense(16 * 16 * 64, 10))


class ManyWords(nn.Module):
    """With sparse gradients, so that a step touches only the rows in use."""

    def __init__(self) -> None:
        super().__init__()
        self.table = nn.Embedding(1_000_000, 64, sparse=True)
        nn.init.uniform_(self.table.weight, -0.25, 0.25)
        self.convolution = nn.Conv1d(64, 64, 3)
        self.head = nn.Linear(64, 10)

    def forward(self, ids: Tensor) -> Tensor:
        maps = self.convolution(self.table(ids).transpose(1, 2))
        return self.head((maps.max(dim=2).values if self.training else maps.amax(dim=2)).relu())
