"""Compares sitemill's token estimates with a real tokenizer's counts, and fits the estimate's weights."""

import argparse
import base64
import json
import re
import statistics
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import tiktoken

from sitemill_shared.tokens import PAIRS, WEIGHTS, class_pairs, estimate_tokens

LEAST_CHARACTERS = 500
TEXTS_OF_A_KIND = 300
FENCED = re.compile(r"^```.*\n((?:.*\n)*?)```$", re.MULTILINE)
# How o200k_base cuts a text before it merges bytes.
WORD = r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]%s[\p{Ll}\p{Lm}\p{Lo}\p{M}]%s(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
PIECES = "|".join(
    [WORD % ("*", "+"), WORD % ("+", "*"), r"\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"]
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ranks", type=Path, help="dist/ranks/o200k_base.js of the npm package js-tiktoken")
    parser.add_argument("outputs", type=Path, nargs="+", help="output folders of sitemill")
    parser.add_argument("--fit", action="store_true", help="print the weights that suit these outputs best")
    arguments = parser.parse_args()
    encoding = read_encoding(arguments.ranks)
    samples = {
        f"{output.name}, {kind}": [(text, len(encoding.encode_ordinary(text))) for text in texts]
        for output in arguments.outputs
        for kind, texts in read_texts(output)
        if texts
    }
    if arguments.fit:
        fit(list(samples.values()))
        return
    print("| Text | Files | Error of the total | Median error | Files within 15% |\n| --- | --: | --: | --: | --: |")
    for name, counted in samples.items():
        pairs = [(estimate_tokens(text), real) for text, real in counted]
        total = sum(estimate for estimate, _ in pairs) / sum(real for _, real in pairs) - 1
        errors = [abs(estimate / real - 1) for estimate, real in pairs]
        within = sum(error <= 0.15 for error in errors) / len(errors)
        print(f"| {name} | {len(errors)} | {total:+.1%} | {statistics.median(errors):.1%} | {within:.0%} |")


def read_encoding(path: Path) -> tiktoken.Encoding:
    source = path.read_text()
    ranks = {}
    for line in json.loads(source[source.index("{") : source.rindex("}") + 1])["bpe_ranks"].splitlines():
        _, first, *tokens = line.split(" ")
        ranks.update({base64.b64decode(token): rank for rank, token in enumerate(tokens, int(first))})
    return tiktoken.Encoding(path.stem, pat_str=PIECES, mergeable_ranks=ranks, special_tokens={})


def read_texts(output: Path) -> Iterator[tuple[str, list[str]]]:
    """Yield an output's pages, the code of each page, and its indexes."""
    paths = sorted(output.rglob("*.md"))
    paths = paths[:: len(paths) // TEXTS_OF_A_KIND + 1]
    pages = [path.read_text(encoding="utf-8").partition("\n---\n\n")[2] for path in paths]
    code = ["\n".join(FENCED.findall(page)) for page in pages]
    indexes = [path.read_text(encoding="utf-8") for path in sorted(output.rglob("llms.txt"))]
    for kind, texts in (("pages", pages), ("code", code), ("indexes", indexes)):
        yield kind, [text for text in texts if len(text) >= LEAST_CHARACTERS]


def fit(kinds: list[list[tuple[str, int]]]) -> None:
    """Least squares of the relative error, in which a kind of text counts by the root of its number of files."""
    from scipy.optimize import nnls

    fitted = [name for name in WEIGHTS if name != "E"]  # Manuals have too few emoji to tell.
    rows, wanted = [], []
    for counted in kinds:
        weight = len(counted) ** -0.25
        for text, real in counted:
            counts: Counter[str] = Counter()
            for code, count in Counter(class_pairs(text)).items():
                counts.update({PAIRS[code]: count, PAIRS[code][1]: count})
            rows.append([counts[name] * weight / real for name in fitted])
            wanted.append(weight)
    weights = nnls(rows, wanted)[0]
    print(json.dumps(WEIGHTS | {name: round(weight, 3) for name, weight in zip(fitted, weights, strict=True)}))


if __name__ == "__main__":
    main()
