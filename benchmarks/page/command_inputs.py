"""Input files for the commands. Size 0 is tiny, 1 is usual and 10 is ten times that."""

import functools
import gzip
import os
import random
import shutil
import struct
import subprocess
import tarfile
import tempfile
from pathlib import Path

from timing import DATA


@functools.cache
def folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


def path_of(name: str, size: int) -> Path:
    return Path(folder().name, f"{size}-{name}")


@functools.cache
def digits(size: int) -> Path:
    """MNIST as IDX files."""
    path = path_of("digits", size)
    path.mkdir()
    for packed in (DATA / "images/mnist").glob("*-ubyte.gz"):
        whole = gzip.decompress(packed.read_bytes())
        [count] = struct.unpack(">I", whole[4:8])
        start = 4 + 4 * whole[3]
        body = whole[start:] * size or whole[start:][: (len(whole) - start) // count * 100]
        header = whole[:4] + struct.pack(">I", count * size or 100) + whole[8:start]
        (path / packed.stem).write_bytes(header + body)
    return path


@functools.cache
def photos(size: int) -> Path:
    """A folder of PNG files."""
    path = path_of("photos", size)
    path.mkdir()
    with tarfile.open(DATA / "images/pets-masks/pets-masks.tar.gz") as archive:
        members = [member for member in archive if member.name.startswith("images/")]
        for number, member in enumerate(members if size else members[:1]):
            source = archive.extractfile(member)
            assert source is not None
            with (path / f"{number}.png").open("wb") as target:
                shutil.copyfileobj(source, target)
            for copy in range(1, size):
                os.link(path / f"{number}.png", path / f"{number}-{copy}.png")
    return path


@functools.cache
def text(name: str, size: int) -> Path:
    whole = gzip.decompress((DATA / name).read_bytes())
    path = path_of(Path(name).stem, size)
    path.write_bytes(whole * size or whole[:200_000].rpartition(b" ")[0])
    return path


@functools.cache
def generated(program: Path, rows: int) -> Path:
    path = path_of(program.name, rows)
    with path.open("wb") as file:
        subprocess.run([program, str(rows)], stdout=file, check=True)
    return path


@functools.cache
def points(size: int) -> Path:
    """Twenty unit Gaussians in the plane."""
    draw = random.Random(1)
    centres = [(draw.uniform(0, 100), draw.uniform(0, 100)) for _ in range(20)]
    path = path_of("points.csv", size)
    with path.open("w") as file:
        file.write("x,y\n")
        for x, y in draw.choices(centres, k=500_000 * size or 100):
            file.write(f"{draw.gauss(x):.5f},{draw.gauss(y):.5f}\n")
    return path
