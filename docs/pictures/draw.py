"""Draws the pictures in this folder. The speed chart shows the first table of docs/speed.md."""

import math
import re
from pathlib import Path

BLUE, ORANGE, GREEN, GREY, PALE = "#0072b2", "#d55e00", "#009e73", "#8a939e", "#e4e8ed"
HERE = Path(__file__).parent


def text(x: float, y: float, words: str, colour: str = "#1c2430", anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" fill="{colour}" text-anchor="{anchor}">{words}</text>'


def box(x: float, y: float, width: float, height: float, fill: str) -> str:
    return (
        f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.0f}" height="{height:.0f}" fill="{fill}"/>'
    )


def line(path: str, colour: str, width: float = 1.5) -> str:
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def circle(x: float, y: float, radius: float, fill: str, stroke: str = "none") -> str:
    return f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{fill}" stroke="{stroke}"/>'


def save(name: str, height: int, parts: list[str]) -> None:
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{height}" '
    head += 'font-family="sans-serif" font-size="14">'
    lines = [head, box(0, 0, 640, height, "#fff"), *parts, "</svg>\n"]
    (HERE / f"{name}.svg").write_text("\n".join(lines))


def convolution() -> None:
    def grid(left: int, size: int, lit: set[tuple[int, int]], colour: str, label: str) -> list[str]:
        cells = [(y, x) for y in range(size) for x in range(size)]
        top = 90 - 11 * size
        drawn = [
            box(left + 22 * x, top + 22 * y, 20, 20, colour if (y, x) in lit else PALE)
            for y, x in cells
        ]
        return [*drawn, text(left + 11 * size, 180, label)]

    parts = grid(
        20, 6, {(y, x) for y in (1, 2, 3) for x in (1, 2, 3)}, BLUE, "one window of the input"
    )
    parts += grid(270, 4, {(1, 1)}, BLUE, "one output")
    parts += grid(490, 4, {(1, 1), (2, 3)}, ORANGE, "a sparse gradient")
    save("convolution", 195, [*parts, text(210, 95, "weights →")])


def segmenter() -> None:
    parts = [text(95 + 90 * i, 150, c) for i, c in enumerate("研究生命起源")]
    words = [(0, 2, True), (0, 3, False), (2, 4, True), (4, 6, True)]
    for start, end, best in [(i, i + 1, False) for i in range(6)] + words:
        left, right = 50 + 90 * start, 50 + 90 * end
        path = f"M{left} 125 Q{(left + right) // 2} {160 - 70 * (end - start)} {right} 125"
        parts.append(line(path, BLUE if best else GREY, 3 if best else 1.5))
    parts += [circle(50 + 90 * i, 125, 4, "#1c2430") for i in range(7)]
    save("segmenter", 165, [*parts, text(470, 40, "the likeliest path", BLUE)])


def skip_gram() -> None:
    parts = []
    for i, word in enumerate(["the", "library", "lends", "many", "books"]):
        parts.append(text(100 + 110 * i, 30, word, GREEN if i == 2 else BLUE))
        if i != 2:
            ends = [(100 + 110 * j, GREY if j else GREEN) for j in range(5)]
            parts += [line(f"M{100 + 110 * i} 40 L{x} 130", colour, 1) for x, colour in ends]
    for j, word in enumerate(["lends", "river", "of", "blue", "seven"]):
        parts.append(text(100 + 110 * j, 150, word, ORANGE if j else GREEN))
    labels = [
        text(100, 175, "true: pull closer", GREEN),
        text(375, 175, "noise: push away", ORANGE),
    ]
    save("skip-gram", 190, parts + labels)


def rbf() -> None:
    def curve(units: list[tuple[int, int]]) -> str:
        heights = (
            sum(w * 2 ** -(((x - c) / 60) ** 2) for c, w in units) for x in range(20, 621, 10)
        )
        return "M" + " L".join(f"{20 + 10 * i} {170 - h:.0f}" for i, h in enumerate(heights))

    units = [(150, 70), (270, 110), (400, 40), (500, 80)]
    parts = [line(curve([unit]), GREY) for unit in units] + [line(curve(units), BLUE, 3)]
    parts += [line("M270 115 H330", ORANGE, 2), text(297, 108, "spread", ORANGE)]
    save("rbf", 190, [*parts, text(380, 45, "the sum of four units", BLUE)])


def dbscan() -> None:
    points = [
        (150, 95),
        (180, 70),
        (190, 115),
        (220, 90),
        (255, 100),
        (280, 75),
        (295, 110),
        (335, 95),
        (105, 80),
        (450, 60),
        (420, 150),
    ]
    near = [[q for q in points if math.dist(p, q) <= 50] for p in points]
    core = [p for p, others in zip(points, near, strict=True) if len(others) >= 4]
    parts = [circle(x, y, 50, "none", PALE) for x, y in core]
    for point, others in zip(points, near, strict=True):
        border = GREEN if any(other in core for other in others) else GREY
        parts.append(circle(*point, 6, BLUE if point in core else border))
    for i, (label, colour) in enumerate(
        [("core: 4 within eps", BLUE), ("border", GREEN), ("noise", GREY)]
    ):
        parts.append(text(500, 75 + 24 * i, label, colour, "start"))
    save("dbscan", 185, parts)


def speed() -> None:
    table = (HERE / "../speed.md").read_text().split("## The main jobs")[1].split("\n## ")[0]
    rows = re.findall(r"^\| (\S+) (?:\|[^|]+){3}\| \**([\d.]+)\** \| ([\d.]+) \|", table, re.M)
    parts = [text(320, 20, "Times as fast as the best peer (logarithmic). A tick marks the goal.")]
    for i, (name, ratio, goal) in enumerate((name, float(r), float(g)) for name, r, g in rows):
        y, width, tick = 35 + 20 * i, max(2.0, 82 * math.log(ratio)), 82 * math.log(goal)
        label = f"{ratio:.{0 if ratio >= 10 else 1}f}&#215;"
        parts += [
            text(150, y + 12, name, anchor="end"),
            box(160, y, width, 15, BLUE if ratio >= goal else ORANGE),
            line(f"M{160 + tick:.0f} {y - 1} v17", "#1c2430", 2),
            text(167 + max(width, tick), y + 12, label, anchor="start"),
        ]
    save("speed", 45 + 20 * len(rows), parts)


for draw in (convolution, segmenter, skip_gram, rbf, dbscan, speed):
    draw()
