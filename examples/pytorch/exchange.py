"""Moves weights from PyTorch to bifolio and back. Usage: exchange.py PYTORCH_EXCHANGE_PROGRAM

For four networks, PyTorch saves its state_dict and an input. pytorch_exchange.cpp loads them,
predicts, trains a little and saves. PyTorch loads that file, and both sets of outputs must agree.
"""

import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

sys.path.append(str(Path(__file__).parents[2] / "benchmarks/peers"))
from networks import colour_cnn, plain_cnn


class Words(nn.Embedding):
    """Like bifolio's Embedding, it gives a map with one channel."""

    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids).unsqueeze(1)


class Branches(nn.ModuleList):
    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([branch(x) for branch in self], dim=1).flatten(1)


def title_cnn() -> nn.Module:
    convolutions = [nn.Conv2d(1, 64, (2, 20))] + [nn.Conv2d(64, 64, (2, 1)) for _ in range(3)]
    layers = itertools.chain(*((convolution, nn.ReLU()) for convolution in convolutions))
    return nn.Sequential(
        Words(50_000, 20), *layers, nn.Flatten(), nn.Dropout(), nn.Linear(1024, 38)
    )


def kim_cnn() -> nn.Module:
    branches = [
        nn.Sequential(nn.Conv2d(1, 100, (words, 300)), nn.ReLU(), nn.AdaptiveMaxPool2d(1))
        for words in (3, 4, 5)
    ]
    return nn.Sequential(Words(20_000, 300), Branches(branches), nn.Dropout(), nn.Linear(300, 2))


def exchange(name: str, net: nn.Module, x: Tensor, folder: Path) -> None:
    save_file(net.state_dict(), folder / "pytorch.safetensors")
    channels_last = x.permute(0, 2, 3, 1) if x.dim() == 4 else x
    save_file({"input": channels_last.float().contiguous()}, folder / "input.safetensors")
    before = net.eval()(x).softmax(1)

    subprocess.run([sys.argv[1], name, folder], check=True)
    outputs = load_file(folder / "outputs.safetensors")
    net.load_state_dict(load_file(folder / "bifolio.safetensors"))
    after = net(x).softmax(1)

    errors = [(outputs["before"] - before).abs().max(), (outputs["after"] - after).abs().max()]
    print(f"{name}: outputs differ by {errors[0]:.1e} on the way in, and {errors[1]:.1e} back")
    assert max(errors) < 1e-5
    assert (after - before).abs().max() > 1e-3, "training should have changed the outputs"


torch.manual_seed(1)
with tempfile.TemporaryDirectory() as scratch, torch.no_grad():
    exchange("colour-cnn", colour_cnn(), torch.rand(4, 3, 28, 28), Path(scratch))
    exchange("plain-cnn", plain_cnn(), torch.rand(4, 3, 32, 32), Path(scratch))
    exchange("title-cnn", title_cnn(), torch.randint(50_000, (4, 20)), Path(scratch))
    exchange("kim-cnn", kim_cnn(), torch.randint(20_000, (4, 56)), Path(scratch))
