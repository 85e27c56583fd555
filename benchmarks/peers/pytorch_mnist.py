"""One epoch of the paper preset in PyTorch, for its peak memory. Usage: pytorch_mnist.py FOLDER"""

import gzip
import resource
import sys
from pathlib import Path

import torch
from networks import colour_cnn
from torch import nn


def read_idx(name: str, header: int) -> torch.Tensor:
    with gzip.open(Path(sys.argv[1]) / name) as file:
        return torch.frombuffer(bytearray(file.read()), dtype=torch.uint8, offset=header)


images = read_idx("train-images-idx3-ubyte.gz", 16).view(-1, 1, 28, 28)
labels = read_idx("train-labels-idx1-ubyte.gz", 8).long()
net = colour_cnn(channels=1).to(memory_format=torch.channels_last)
optimiser = torch.optim.SGD(net.parameters(), lr=1e-4, fused=True)
for batch in torch.randperm(len(labels)).split(64):
    optimiser.zero_grad()
    nn.functional.cross_entropy(net(images[batch] / 255), labels[batch]).backward()
    optimiser.step()
print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MiB")
