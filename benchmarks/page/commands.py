"""Every command from file to file: its time and memory on tiny, usual and ten times usual input."""

import shutil
from pathlib import Path

import command_inputs as inputs
import ours
from timing import DATA

TRAINED = {
    "images": "images.model",
    "vectors": "vectors.bin",
    "classify": "classify.model",
    "demand": "demand.model",
}
JOBS = [
    *(f"images {action}" for action in ("train", "evaluate", "predict", "recolour")),
    "segment",
    *(f"vectors {action}" for action in ("train", "similar", "evaluate")),
    *(
        f"{group} {action}"
        for group in ("classify", "demand")
        for action in ("train", "predict", "evaluate")
    ),
    "dbscan",
]
COLUMNS = ["Tiny, s", "Usual, s", "Ten times, s", "Tiny, MiB", "Usual, MiB", "Ten times, MiB"]


def model(group: str, size: int, programs: Path) -> Path:
    path = inputs.path_of(TRAINED[group], size)
    if not path.exists():
        run(f"{group} train", size, programs)
    return path


def table(group: str, size: int, programs: Path) -> Path:
    program = programs / ("generate_records" if group == "classify" else "generate_loans")
    return inputs.generated(program, 20_000 * size or 200)


def arguments(job: str, size: int, programs: Path) -> list[str | Path]:
    group = job.split()[0]
    out: list[str | Path] = ["--out", inputs.path_of(TRAINED.get(group, ""), size)]
    match job:
        case "images train":
            return [inputs.digits(size), "--epochs=1", *out]
        case "images evaluate":
            return [inputs.digits(size), "--model", model(group, 1, programs)]
        case "images predict":
            return [inputs.photos(size), "--model", model(group, 1, programs)]
        case "images recolour":
            shutil.rmtree(inputs.path_of("painted", size), ignore_errors=True)
            return [inputs.photos(size), "--out", inputs.path_of("painted", size)]
        case "segment":
            return [inputs.text("text/csl/train.tsv.gz", size)]
        case "vectors train":
            return [inputs.text("text/enwiki-sample/corpus.txt.gz", size), "--epochs=1", *out]
        case "vectors similar":
            return [model(group, size, programs), "the"]
        case "vectors evaluate":
            questions = DATA / "text/word-eval/questions-words.txt"
            return [model(group, size, programs), "--analogies", questions]
        case "classify train":
            return [table(group, size, programs), "--text=title,keywords", "--label=top,leaf", *out]
        case "demand train":
            columns = ["--target=loans", "--category=publisher", "--class=class_no"]
            return [table(group, size, programs), *columns, "--since=acquired", *out]
        case "dbscan":
            return [inputs.points(size), "--columns=x,y", "--eps=0.05", "--min-samples=10"]
        case _:  # Tiny input meets a usual model, so that loading it counts.
            return [table(group, size, programs), "--model", model(group, 1, programs)]


def run(job: str, size: int, programs: Path) -> ours.Run:
    return ours.run([programs / "bifolio", *job.split(), *arguments(job, size, programs)])


def measure(job: str, programs: Path) -> list[str]:
    runs = [run(job, size, programs) for size in (0, 1, 10)]
    return [f"{ended.seconds:.3g}" for ended in runs] + [
        f"{ended.mebibytes:,.0f}" for ended in runs
    ]
