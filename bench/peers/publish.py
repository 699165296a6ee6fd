"""Rewrites the tables of docs/performance.md and draws its chart, from the two JSON files."""

import argparse
import json
import re
from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tables import Json, headline_table, leads, peer_table, rule_table

DOCS = Path(__file__).resolve().parents[2] / "docs"

# Text stays text, and the same figures give the same file.
SVG_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "lowbit", "font.size": 9}

Bar = tuple[str, float, float]  # label, value, the least that it should be


def draw_bars(axes: Axes, title: str, bars: list[Bar], text: str) -> None:
    labels, values, floors = zip(*bars, strict=True)
    colors = ["#2b6cb0" if value >= floor else "#dd8a3b" for _, value, floor in bars]
    axes.barh(labels, values, height=0.65, color=colors)
    axes.plot(floors, labels, "k|", markersize=13, markeredgewidth=1.5)
    for label, value, floor in bars:
        end = (max(value, floor), label)
        axes.annotate(text.format(value), end, (5, 0), textcoords="offset points", va="center")
    axes.set_title(title, loc="left", fontweight="bold")
    axes.set_ylim(len(bars) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right"]].set_visible(False)


def draw_chart(bench: Json, peers: Json) -> Figure:
    ahead = [(f"{x.work}  ·  {x.peers[0][1].split(',')[0]}", x.ratio, x.bar) for x in leads(peers)]
    traffic = sorted(
        (bar["case"].split("/")[0].title().replace("_", ""), 100 * bar["share"], 100 * bar["bar"])
        for bar in bench["bars"]
        if bar["rule"] == "memcpy"
    )
    figure = Figure(figsize=(9, 7), layout="constrained")
    top, bottom = figure.subplots(2, height_ratios=[len(ahead), len(traffic)])
    draw_bars(top, "Times as fast as the fastest peer (one thread, log scale)", ahead, "{:.3g}x")
    top.set_xscale("log")
    top.set_xticks(ticks := [1, 2, 5, 10, 20, 50, 100], [f"{tick}x" for tick in ticks])
    top.set_xlim(min(1, *(0.8 * bar[1] for bar in ahead)), 2 * max(max(bar[1:]) for bar in ahead))
    top.minorticks_off()
    draw_bars(bottom, "Share of memcpy's traffic on 256 MB", traffic, "{:.0f}%")
    bottom.xaxis.set_major_formatter("{x:.0f}%")
    bottom.margins(x=0.1)
    bottom.set_xlabel(
        "Black marks are the project's bars; orange falls short.\nZipNN packs tighter than HANS."
    )
    return figure


def replace_section(page: str, name: str, text: str) -> str:
    section = re.compile(f"(<!-- {name} -->).*?(<!-- end -->)", re.DOTALL)
    page, count = section.subn(lambda marks: f"{marks[1]}\n\n{text}\n\n{marks[2]}", page)
    if count != 1:
        raise ValueError(f"docs/performance.md must have one section <!-- {name} -->")
    return page


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="from a whole `./run bench --json=FILE`")
    parser.add_argument("peers", type=Path, help="from a whole `./run peers --json=FILE`")
    options = parser.parse_args()
    bench, peers = (json.loads(path.read_text()) for path in (options.bench, options.peers))

    path = DOCS / "performance.md"
    page = path.read_text(encoding="utf-8")
    page = replace_section(page, "peers", peer_table(peers))
    page = replace_section(page, "headlines", headline_table(bench))
    page = replace_section(page, "rules", rule_table(bench))
    with rc_context(SVG_SETTINGS):
        metadata = {"Date": None, "Creator": None}
        draw_chart(bench, peers).savefig(DOCS / "performance.svg", metadata=metadata)
    path.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
