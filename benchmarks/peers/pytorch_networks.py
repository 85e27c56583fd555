"""Training and prediction with PyTorch: eager, channels-last and compiled."""

import itertools
from collections.abc import Callable

import torch
from networks import WORKLOADS
from timing import THREADS, Setting
from torch import Tensor, nn


def training_step(
    net: nn.Module, batches: list[Tensor], classes: int, compiled: bool
) -> Callable[[], None]:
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


def prediction_call(net: nn.Module, batches: list[Tensor], compiled: bool) -> Callable[[], Tensor]:
    model = nn.Sequential(net, nn.Softmax(1)).eval()
    forward = torch.compile(model, options={"freezing": True}) if compiled else model
    data = itertools.cycle(batches)

    def predict() -> Tensor:
        with torch.inference_mode():
            return forward(next(data))

    return predict


def settings(benchmark: str) -> list[Setting]:
    kind, name = benchmark.split("/")
    workload = WORKLOADS[name]
    torch.manual_seed(1)
    torch.set_num_threads(THREADS)
    found = []
    for form, make in workload.forms.items():
        for mode in ("eager", "channels-last", "compiled"):
            net = make() if mode == "eager" else make().to(memory_format=torch.channels_last)
            batches = workload.inputs(workload.batch, channels_last=mode != "eager")
            call: Callable[[], object]
            if kind == "train":
                call = training_step(net, batches, workload.classes, mode == "compiled")
            else:
                call = prediction_call(net, batches, mode == "compiled")
            found.append(Setting(f"PyTorch {mode}{form}", call, workload.batch))
    return found
