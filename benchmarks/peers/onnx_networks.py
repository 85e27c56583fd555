"""Prediction with ONNX Runtime."""

import io
import itertools
from collections.abc import Callable

import numpy as np
import onnxruntime
import torch
from timing import THREADS, Setting, seconds_per_call
from torch import Tensor, nn
from workloads import WORKLOADS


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


def settings(benchmark: str) -> list[Setting]:
    kind, name = benchmark.split("/")
    workload = WORKLOADS[name]
    batch, threads = (1, 1) if kind == "latency" else (workload.batch, THREADS)
    empty = onnx_call(nn.ReLU(), [torch.ones(1)], 1)
    overhead = min(seconds_per_call(empty, 0.1) for _ in range(3))
    found = []
    for form, make in workload.forms.items():
        call = onnx_call(nn.Sequential(make(), nn.Softmax(1)), workload.inputs(batch), threads)
        found.append(Setting(f"ONNX Runtime{form}", call, batch, overhead))
    return found
