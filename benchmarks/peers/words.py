"""Segmentation with jieba and skip-gram with gensim."""

import gzip
import logging
import os
import tempfile
from pathlib import Path

import jieba
from gensim.models import Word2Vec
from timing import DATA, THREADS, Setting


def segment() -> Setting:
    table = gzip.decompress((DATA / "text/csl/train.tsv.gz").read_bytes())
    lines = table.decode().split("\n")
    jieba.setLogLevel(logging.ERROR)
    jieba.initialize()
    return Setting(
        "jieba", lambda: [jieba.lcut(line) for line in lines], len(table), warms_up=False
    )


def skip_gram(dimensions: int) -> Setting:
    """Set GENSIM_VECTORS to a file name to keep the result, and score it as ours is scored."""
    corpus = gzip.decompress((DATA / "text/enwiki-sample/corpus.txt.gz").read_bytes())
    folder = tempfile.TemporaryDirectory()
    Path(folder.name, "corpus.txt").write_bytes(corpus)

    def train() -> None:
        model = Word2Vec(
            corpus_file=f"{folder.name}/corpus.txt", vector_size=dimensions, sg=1, workers=THREADS
        )
        output = os.environ.get("GENSIM_VECTORS", f"{folder.name}/vectors.bin")
        model.wv.save_word2vec_format(output, binary=True)

    return Setting("gensim, corpus_file", train, 5 * len(corpus.split()), warms_up=False)


def settings(benchmark: str) -> list[Setting]:
    if benchmark == "segment":
        return [segment()]
    return [skip_gram({"skipgram": 100, "skipgram-20d": 20, "skipgram-300d": 300}[benchmark])]
