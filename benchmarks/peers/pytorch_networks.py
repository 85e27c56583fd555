"""Training and prediction with PyTorch: eager, channels-last and compiled."""

import itertools
from collections.abc import Callable

import torch
from timing import THREADS, Setting
from torch import Tensor, nn
from torch.utils.mkldnn import to_mkldnn
from workloads import WORKLOADS, Workload


def optimisers_for(net: nn.Module, adam: bool) -> list[torch.optim.Optimizer]:
    """Fused, except for sparse gradients, which the fused form does not take."""
    sparse = [m.weight for m in net.modules() if isinstance(m, nn.Embedding) and m.sparse]
    dense = [p for p in net.parameters() if p.requires_grad and all(p is not s for s in sparse)]
    fused = (
        torch.optim.Adam(dense, fused=True) if adam else torch.optim.SGD(dense, 0.01, fused=True)
    )
    return [fused, torch.optim.SGD(sparse, 0.01)] if sparse else [fused]


def training_step(
    net: nn.Module, batches: list[Tensor], workload: Workload, compiled: bool
) -> Callable[[], None]:
    optimisers = optimisers_for(net, workload.adam)
    data = itertools.cycle([(x, torch.randint(workload.classes, (len(x),))) for x in batches])

    def loss_of(x: Tensor, labels: Tensor) -> Tensor:
        return nn.functional.cross_entropy(net(x), labels)

    compute = torch.compile(loss_of) if compiled else loss_of

    def step() -> None:
        loss = compute(*next(data))
        loss.backward()
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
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


def onednn_call(net: nn.Module, batches: list[Tensor]) -> Callable[[], Tensor]:
    """Dense layers with their weights packed for oneDNN."""
    packed = to_mkldnn(net.eval())
    data = itertools.cycle(batches)

    def predict() -> Tensor:
        with torch.inference_mode():
            return packed(next(data).to_mkldnn()).to_dense().softmax(1)

    return predict


def settings(benchmark: str) -> list[Setting]:
    kind, name = benchmark.split("/")
    workload = WORKLOADS[name]
    torch.manual_seed(1)
    torch.set_num_threads(THREADS)
    found = []
    for form, make in workload.forms.items():
        for mode in ("eager", "channels-last", "compiled"):
            net = make().to(workload.dtype)
            if mode != "eager":
                net = net.to(memory_format=torch.channels_last)
            batches = workload.inputs(workload.batch, channels_last=mode != "eager")
            call: Callable[[], object]
            if kind == "train":
                call = training_step(net, batches, workload, mode == "compiled")
            else:
                call = prediction_call(net, batches, mode == "compiled")
            found.append(Setting(f"PyTorch {mode}{form}", call, workload.batch))
    if (
        kind == "infer"
        and not workload.words
        and len(workload.shape) == 1
        and workload.dtype == torch.float32
    ):
        call = onednn_call(workload.forms[""](), workload.inputs(workload.batch))
        found.append(Setting("PyTorch to_mkldnn", call, workload.batch))
    return found
