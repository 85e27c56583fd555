"""The paper preset of `bifolio classify train`, on jieba, gensim and PyTorch."""

import gzip
import logging
import tempfile
from collections import Counter

import jieba
import torch
from gensim.models import Word2Vec
from timing import DATA, THREADS, Setting
from torch import Tensor, nn

EPOCHS = 15


def balanced(labels: Tensor) -> Tensor:
    members = [(labels == label).nonzero()[:, 0] for label in labels.unique()]
    least = len(labels) // len(members)
    return torch.cat([own[torch.arange(max(least, len(own))) % len(own)] for own in members])


def train_network(maps: Tensor, names: list[str]) -> nn.Module:
    classes = {name: number for number, name in enumerate(sorted(set(names)))}
    labels = torch.tensor([classes[name] for name in names])
    layers: list[nn.Module] = []
    for inputs in (20, 64, 64, 64):
        layers += [nn.Conv1d(inputs, 64, 2), nn.ReLU(inplace=True)]
    net = nn.Sequential(*layers, nn.Flatten(), nn.Dropout(0.5), nn.Linear(1024, len(classes)))
    optimiser = torch.optim.Adam(net.parameters(), fused=True)
    order = balanced(labels)
    for _ in range(EPOCHS if len(classes) > 1 else 0):
        for batch in order[torch.randperm(len(order))].split(64):
            optimiser.zero_grad()
            nn.functional.cross_entropy(net(maps[batch]), labels[batch]).backward()
            optimiser.step()
    return net


def read_rows() -> list[list[str]]:
    text = gzip.decompress((DATA / "text/csl/train.tsv.gz").read_bytes()).decode()
    return [line.split("\t") for line in text.lower().rstrip("\n").split("\n")[1:]]


def train() -> None:
    rows = read_rows()
    sizes = Counter(row[3] for row in rows)
    rows = [row for number, row in enumerate(rows) if number % 10]  # A tenth is held back.
    segmenter = jieba.Tokenizer()
    for keyword in {keyword.strip() for row in rows for keyword in row[1].split(";")} - {""}:
        segmenter.add_word(keyword)

    def words(text: str) -> list[str]:
        return [word for word in segmenter.cut(text) if len(word) > 1 or word.isalnum()]

    texts = [words(row[0]) + words(row[1]) for row in rows]
    corpus = texts + [words(row[2]) for row in rows]
    passes = min(max(4_000_000 // sum(len(text) + 1 for text in corpus), 1), 20)
    vectors = Word2Vec(
        corpus, vector_size=20, sg=1, min_count=2, epochs=passes, alpha=0.05, workers=THREADS
    ).wv
    table = torch.cat([torch.zeros(1, 20), torch.tensor(vectors.vectors)])
    known = vectors.key_to_index
    ids = [([known[word] + 1 for word in text if word in known] + [0] * 20)[:20] for text in texts]
    maps = table[torch.tensor(ids)].transpose(1, 2).contiguous()

    tops = [row[3] if sizes[row[3]] >= 100 else "unknown" for row in rows]
    nets = {"top": train_network(maps, tops)}
    for top in set(tops) - {"unknown"}:
        own = [number for number, name in enumerate(tops) if name == top]
        nets[top] = train_network(maps[own], [rows[number][4] for number in own])
    with tempfile.TemporaryFile() as file:
        torch.save([table, known, {name: net.state_dict() for name, net in nets.items()}], file)


def settings(_benchmark: str) -> list[Setting]:
    jieba.setLogLevel(logging.ERROR)
    torch.set_num_threads(THREADS)
    return [Setting("jieba, gensim and PyTorch", train, len(read_rows()), warms_up=False)]
