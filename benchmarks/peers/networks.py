"""The four networks of benchmarks/nn/networks.cpp in PyTorch and ONNX Runtime."""

import io
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import onnxruntime
import torch
from timing import THREADS, Comparison, Setting, seconds_per_call
from torch import Tensor, nn


def colour_cnn() -> nn.Module:
    layers: list[nn.Module] = []
    for inputs, filters in itertools.pairwise([3, 64, 128, 256]):
        convolution = nn.Conv2d(inputs, filters, 3, padding=1)
        layers += [convolution, nn.ReLU(inplace=True), nn.MaxPool2d(2), nn.Dropout(0.5)]
    layers.append(nn.Flatten())
    for inputs, units in itertools.pairwise([2304, 128, 64, 32]):
        layers += [nn.Linear(inputs, units), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers, nn.Linear(32, 10))


def plain_cnn() -> nn.Module:
    layers: list[nn.Module] = []
    for inputs, filters, stride in [(3, 32, 1), (32, 48, 2), (48, 48, 1), (48, 96, 2)]:
        layers += [nn.Conv2d(inputs, filters, 3, stride, 1), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(96 * 8 * 8, 10))


class Words(nn.Module):
    """Frozen word vectors, as a one-channel image or with the dimensions as channels."""

    def __init__(self, words: int, dimensions: int, as_image: bool) -> None:
        super().__init__()
        self.table = nn.Embedding.from_pretrained(torch.rand(words, dimensions) / 2 - 0.25)
        self.as_image = as_image

    def convolution(self, filters: int, words: int) -> nn.Module:
        size = self.table.embedding_dim
        if self.as_image:
            return nn.Conv2d(1, filters, (words, size))
        return nn.Conv2d(size, filters, (words, 1))

    def forward(self, ids: Tensor) -> Tensor:
        vectors = self.table(ids).unsqueeze(1)
        return vectors if self.as_image else vectors.permute(0, 3, 2, 1)


def title_cnn(as_image: bool) -> nn.Module:
    words = Words(50_000, 20, as_image)
    layers = [words, words.convolution(64, 2), nn.ReLU(inplace=True)]
    for _ in range(3):
        layers += [nn.Conv2d(64, 64, (2, 1)), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers, nn.Flatten(), nn.Dropout(0.5), nn.Linear(16 * 64, 38))


class KimCnn(nn.Module):
    def __init__(self, as_image: bool) -> None:
        super().__init__()
        self.words = Words(20_000, 300, as_image)
        self.branches = nn.ModuleList(self.words.convolution(100, width) for width in (3, 4, 5))
        self.head = nn.Sequential(nn.Dropout(0.5), nn.Linear(300, 2))

    def forward(self, ids: Tensor) -> Tensor:
        vectors = self.words(ids)
        pooled = [branch(vectors).amax(dim=(2, 3)).relu() for branch in self.branches]
        return self.head(torch.cat(pooled, dim=1))


@dataclass
class Workload:
    name: str
    forms: dict[str, Callable[[], nn.Module]]  # Ways to write the same network.
    shape: tuple[int, ...]
    batch: int
    classes: int
    words: int = 0

    def inputs(self, batch: int, channels_last: bool = False) -> list[Tensor]:
        if self.words:
            return [torch.randint(self.words, (batch, *self.shape)) for _ in range(8)]
        layout = torch.channels_last if channels_last else torch.contiguous_format
        return [torch.rand(batch, *self.shape).to(memory_format=layout) for _ in range(8)]

    def variants(self) -> Iterator[tuple[str, nn.Module, list[Tensor], bool]]:
        """Name, network, batches, and whether to compile."""
        torch.compiler.reset()
        for form, make in self.forms.items():
            for mode in ("eager", "channels-last", "compiled"):
                net = make() if mode == "eager" else make().to(memory_format=torch.channels_last)
                batches = self.inputs(self.batch, mode != "eager")
                yield f"PyTorch {mode}{form}", net, batches, mode == "compiled"


def training_step(net: nn.Module, batches: list[Tensor], classes: int, compiled: bool) -> Callable[[], None]:
    trained = [parameter for parameter in net.parameters() if parameter.requires_grad]
    optimiser = torch.optim.SGD(trained, lr=0.01, fused=True)
    data = itertools.cycle([(x, torch.randint(classes, (len(x),))) for x in batches])

    def loss_of(x: Tensor, labels: Tensor) -> Tensor:
        return nn.functional.cross_entropy(net(x), labels)

    compute = torch.compile(loss_of) if compiled else loss_of

    def step() -> None:
        optimiser.zero_grad()
        loss = compute(*next(data))
        loss.backward()
        optimiser.step()
        if not loss.isfinite():
            raise ArithmeticError("the peer's training diverged")

    return step


def training(workload: Workload) -> list[Setting]:
    return [
        Setting(name, training_step(net, batches, workload.classes, compiled), workload.batch)
        for name, net, batches, compiled in workload.variants()
    ]


def onnx_call(net: nn.Module, batches: list[Tensor], threads: int) -> Callable[[], object]:
    file = io.BytesIO()
    torch.onnx.export(net.eval(), (batches[0],), file, input_names=["x"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(file.getvalue(), options)
    feeds = [{"x": x.numpy()} for x in batches]
    expected = net(batches[0]).detach().numpy()
    np.testing.assert_allclose(session.run(None, feeds[0])[0], expected, atol=1e-4)
    data = itertools.cycle(feeds)
    return lambda: session.run(None, next(data))


def onnx_settings(workload: Workload, batch: int, threads: int) -> list[Setting]:
    empty = onnx_call(nn.ReLU(), [torch.ones(1)], 1)
    overhead = min(seconds_per_call(empty, 0.1) for _ in range(3))
    settings = []
    for form, make in workload.forms.items():
        call = onnx_call(nn.Sequential(make(), nn.Softmax(1)), workload.inputs(batch), threads)
        settings.append(Setting(f"ONNX Runtime{form}", call, batch, overhead))
    return settings


def prediction_call(net: nn.Module, batches: list[Tensor], compiled: bool) -> Callable[[], Tensor]:
    model = nn.Sequential(net, nn.Softmax(1)).eval()
    forward = torch.compile(model, options={"freezing": True}) if compiled else model
    data = itertools.cycle(batches)

    def predict() -> Tensor:
        with torch.inference_mode():
            return forward(next(data))

    return predict


def inference(workload: Workload) -> list[Setting]:
    return onnx_settings(workload, workload.batch, THREADS) + [
        Setting(name, prediction_call(net, batches, compiled), workload.batch)
        for name, net, batches, compiled in workload.variants()
    ]


def text_forms(make: Callable[[bool], nn.Module]) -> dict[str, Callable[[], nn.Module]]:
    return {", words as image": partial(make, True), ", words as channels": partial(make, False)}


def comparisons() -> list[Comparison]:
    torch.manual_seed(1)
    torch.set_num_threads(THREADS)
    workloads = [
        Workload("colour-cnn", {"": colour_cnn}, (3, 28, 28), 64, 10),
        Workload("title-cnn", text_forms(title_cnn), (20,), 128, 38, 50_000),
        Workload("kim-cnn", text_forms(KimCnn), (56,), 50, 2, 20_000),
        Workload("plain-cnn", {"": plain_cnn}, (3, 32, 32), 64, 10),
    ]
    kinds: dict[str, Callable[[Workload], list[Setting]]] = {
        "train": training,
        "infer": inference,
        "latency": partial(onnx_settings, batch=1, threads=1),
    }
    return [
        Comparison(f"{kind}/{workload.name}", "samples/s", partial(settings, workload))
        for kind, settings in kinds.items()
        for workload in workloads
    ]
