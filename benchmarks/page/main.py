"""Measures, prints each row, and writes it into docs/speed.md. `./run bench` runs this."""

import argparse
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import commands
import compare
import threads

PAGE = Path(__file__).parents[2] / "docs/speed.md"


@dataclass
class Table:
    heading: str  # On the page. The table is the first one below it.
    prefix: str  # Ahead of a row's name, for the pattern to match.
    columns: list[str]
    rows: dict[str, Callable[[Path], list[str]]]


def beside_peers(heading: str, prefix: str, rows: list[compare.Row]) -> Table:
    measures = {row.name: partial(compare.measure, row) for row in rows}
    return Table(heading, prefix, compare.COLUMNS, dict(measures))


TABLES = [
    beside_peers("The main jobs", "main/", compare.MAIN_JOBS),
    beside_peers("Other shapes", "other/", compare.OTHER_JOBS),
    beside_peers("With AVX2", "avx2/", compare.AVX2_JOBS),
    Table(
        "Threads",
        "threads/",
        threads.COLUMNS,
        {name: partial(threads.measure, name) for name in threads.JOBS},
    ),
    Table(
        "Commands",
        "command/",
        commands.COLUMNS,
        {name: partial(commands.measure, name) for name in commands.JOBS},
    ),
]


def line_of(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def write_row(table: Table, name: str, line: str) -> None:
    """The page's other rows stay as they are."""
    page = PAGE.read_text()
    found = re.compile(r"(^\|.*\n)+", re.M).search(page, page.index(f"## {table.heading}\n"))
    assert found is not None
    lines = {old.split("|")[1].strip(): old for old in found[0].splitlines(keepends=True)}
    lines[name] = line
    rule = "|---" + "|--:" * len(table.columns) + "|\n"
    body = "".join(lines.get(row, "") for row in table.rows)
    PAGE.write_text(
        page[: found.start()] + line_of(["Job", *table.columns]) + rule + body + page[found.end() :]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of our built programs")
    parser.add_argument("pattern", nargs="?", default="", help="such as main/train or command/")
    arguments = parser.parse_args()
    for table in TABLES:
        names = [name for name in table.rows if re.search(arguments.pattern, table.prefix + name)]
        if names:
            print(f"\n{table.heading}\n{line_of(['Job', *table.columns])}", end="", flush=True)
        for name in names:
            try:
                line = line_of([name, *table.rows[name](arguments.programs.resolve())])
            except (RuntimeError, FileNotFoundError) as error:
                print(f"{name} was not run: {error}", file=sys.stderr)
                continue
            print(line, end="", flush=True)
            write_row(table, name, line)


if __name__ == "__main__":
    main()
