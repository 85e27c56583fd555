"""Word vectors from short titles: ours beside gensim's. Usage: title_vectors.py BIFOLIO DATA_FOLDER

Each title of the Gutenberg catalogue becomes the mean of its words' vectors, and the score is the
test accuracy of a linear discriminant from that to the subclass. gensim reads all the vector files.
"""

import gzip
import re
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

Titles = list[tuple[list[str], str]]


def titles_of(table: bytes) -> Titles:
    rows = [line.split("\t") for line in table.decode().splitlines()[1:]]
    return [(re.findall(r"\w+", row[0].lower()) or ["_"], row[3]) for row in rows]


def accuracy(vectors: KeyedVectors, train: Titles, test: Titles) -> float:
    x, test_x = (np.array([vectors.get_mean_vector(w) for w, _ in part]) for part in (train, test))
    model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.01).fit(x, [y for _, y in train])
    return float(model.score(test_x, [y for _, y in test]))


warnings.simplefilter("ignore")  # About subclasses with one title.
command, data = sys.argv[1], Path(sys.argv[2], "text/gutenberg-lcc")
train = titles_of(gzip.decompress((data / "train.tsv.gz").read_bytes()))
test = titles_of((data / "test.tsv").read_bytes())
with tempfile.TemporaryDirectory() as folder:
    corpus = Path(folder, "titles")
    corpus.write_text("\n".join(" ".join(words) for words, _ in train))
    for epochs in (5, 30):
        peer = Word2Vec([words for words, _ in train], sg=1, epochs=epochs, workers=2).wv
        print(f"{epochs} epochs, gensim: {accuracy(peer, train, test):.3f}")
        for name, flags in {"lock-free.bin": [], "reproducible.txt": ["--reproducible"]}.items():
            out = Path(folder, name)
            line = [command, "vectors", "train", str(corpus), f"--out={out}", f"--epochs={epochs}"]
            subprocess.run(line + flags, check=True, capture_output=True)
            ours = KeyedVectors.load_word2vec_format(out, binary=out.suffix == ".bin")
            print(f"{epochs} epochs, {out.stem}: {accuracy(ours, train, test):.3f}")
