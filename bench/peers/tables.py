"""The Markdown tables, from the JSON of `./run peers` and of `./run bench`."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median
from typing import Any

Json = dict[str, Any]

RULES = {
    "memcpy": "256 MB, against `memcpy`'s traffic",
    "fma": "FlatQuant, against the float32 FMA peak",
    "variant": "A variant, against its headline call, per byte",
    "ragged": "Widths of 4304 and 1000, against 4096",
    "unaligned": "Unaligned buffers, against aligned ones",
    "token": "One token, against the `cache` size",
    "avx2": "AVX2, against plain AVX-512",
    "workers": "Two workers, against two independent calls",
    "oracle": "The oracle's verdict, against the reference path",
}


@dataclass
class Lead:
    """lowbit against the fastest peer of one row. Rates are in billions of elements a second."""

    work: str
    bar: float
    rate: float
    peers: list[tuple[float, str]]  # the fastest first

    @property
    def ratio(self) -> float:
        return self.rate / self.peers[0][0]


def leads(peers: Json) -> list[Lead]:
    result = []
    for work, row in peers["rows"].items():
        rates = {side: rate / 1e9 for side, rate in row["per_second"].items()}
        ours = rates.pop("lowbit")
        others = sorted(((rate, side) for side, rate in rates.items()), reverse=True)
        result.append(Lead(work, row["bar"], ours, others))
    return result


def markdown(header: str, rows: Iterable[str]) -> str:
    rule = "|" + "---|" * (header.count("|") + 1)
    return "\n".join([f"| {header} |", rule, *(f"| {row} |" for row in rows)])


def missed(value: float, bar: float) -> str:
    return "" if value >= bar else ", missed"


def peer_table(peers: Json) -> str:
    rows = (
        f"{lead.work} | {lead.rate:.3g} | {lead.peers[0][1]} | {lead.peers[0][0]:.3g} | "
        f"**{lead.ratio:.3g}x** | {lead.bar:g}x{missed(lead.ratio, lead.bar)} | "
        + "; ".join(f"{side} {rate:.2g}" for rate, side in lead.peers[1:])
        for lead in leads(peers)
    )
    table = markdown("Work | lowbit | Fastest peer | Its rate | Lead | Bar | Slower peers", rows)
    versions = ", ".join(f"{name} {version}" for name, version in peers["versions"].items())
    return f"{table}\n\nPeers: {versions}."


def headline_table(bench: Json) -> str:
    rates, target = bench["per_second"], bench["target"]
    memcpy = {bar["case"]: bar for bar in bench["bars"] if bar["rule"] == "memcpy"}

    def row(op: str) -> str:
        names = [f"{op}/headline/{size}/{target}" for size in ("token", "cache", "layer", "large")]
        cells = [f"{rates[name]['elements'] / 1e9:.3g}" if name in rates else "" for name in names]
        share = ""
        if bar := memcpy.get(names[-1]):
            share = f"**{bar['share']:.0%}** (bar {bar['bar']:.0%}"
            share += missed(bar["share"], bar["bar"]) + ")"
        return " | ".join([f"`{op}`", *cells, share])

    ops = dict.fromkeys(name.split("/")[0] for name in rates if "/headline/" in name)
    table = markdown("Operator | token | cache | layer | large | Share of `memcpy`", map(row, ops))
    peaks = ", ".join(
        f"{rate['flops'] / 1e9:.0f} on `{name.removeprefix('fma/')}`"
        for name, rate in rates.items()
        if name.startswith("fma/")
    )
    large, layer = (rates[f"memcpy/{size}"]["bytes"] / 1e9 for size in ("large", "layer"))
    return (
        f"{table}\n\n`memcpy` moves {large:.1f} GB/s on 256 MB, and {layer:.0f} on 8 MB. "
        f"The FMA peak in GFLOP/s is {peaks}."
    )


def rule_table(bench: Json) -> str:
    groups: dict[tuple[str, str], list[Json]] = {}
    for bar in bench["bars"]:  # the worst first
        groups.setdefault((bar["rule"], bar["case"].split("/")[2]), []).append(bar)

    def row(rule: str, size: str) -> str:
        bars = groups[rule, size]
        levels = ", ".join(f"{level:.0%}" for level in sorted({bar["bar"] for bar in bars}))
        return (
            f"{RULES[rule]} | {size} | {levels} | {sum(b['passes'] for b in bars)} of {len(bars)}"
            f" | {median(bar['share'] for bar in bars):.0%}"
            f" | {bars[0]['share']:.0%}: `{bars[0]['case'].replace(f'/{size}', '')}`"
        )

    keys = [(rule, size) for rule in RULES for size in ("token", "cache", "layer", "large")]
    rows = (row(*key) for key in keys if key in groups)
    return markdown("Share | Size | Bar | Reached by | Median | Worst", rows)
