"""The peers' conda-forge environments, made on first use. Their packages cannot share one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from timing import THREADS

PACKAGES = {
    "pytorch": ["python=3.13", "pytorch-cpu=2.14", "gensim=4.4", "jieba=0.42", "safetensors"],
    # This PyTorch only exports the networks.
    "onnx": ["python=3.12", "onnxruntime=1.24", "onnx", "pytorch-cpu=2.10"],
    # OpenBLAS is fast on every make of CPU.
    "numpy": ["python=3.13", "libblas=*=*openblas", "scikit-learn=1.9", "gensim=4.4", "jieba=0.42"],
}


def python_of(name: str) -> str:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    prefix = cache / "bifolio" / name
    record = prefix / "bifolio-packages"
    wanted = " ".join(PACKAGES[name])
    if not record.exists() or record.read_text() != wanted:
        if shutil.which("micromamba") is None:
            sys.exit("The peers are installed with micromamba, which is not on the PATH.")
        print(f"Installing {wanted} in {prefix}", file=sys.stderr)
        create = ["micromamba", "create", "-y", "-q", "-p", str(prefix), "-c", "conda-forge"]
        subprocess.run(create + PACKAGES[name], check=True, stdout=sys.stderr)
        record.write_text(wanted)
    return str(prefix / "bin" / "python")


def variables(avx2: bool) -> dict[str, str]:
    """Lets OpenBLAS choose its own kernels, and stops malloc returning memory between steps."""
    kept = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
    if avx2:
        kept |= {
            "ATEN_CPU_CAPABILITY": "avx2",
            "ONEDNN_MAX_CPU_ISA": "AVX2",
            "MKL_ENABLE_INSTRUCTIONS": "AVX2",
        }
    return kept | {
        "OMP_NUM_THREADS": str(THREADS),
        "OPENBLAS_NUM_THREADS": str(THREADS),
        "MALLOC_MMAP_THRESHOLD_": str(1 << 30),
        "MALLOC_TRIM_THRESHOLD_": str(1 << 32),
    }
