"""A forest plot of verdicts, with every specification."""

import textwrap

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullLocator

from p2pcredit.plots._style import INK, MUTED, SERIES
from p2pcredit.validation import NEGLIGIBLE

_SPECIFICATIONS = {"o": "the paper's specification", "D": "the other one", "s": "the only one"}
_SPACING = 0.62  # between two intervals, in lines of text
_LINEAR_UP_TO = 0.01
_WIDEST_LINEAR_AXIS = 0.08


def plot_verdicts(verdicts: pd.DataFrame, *, title: str | None = None) -> Axes:
    """Draw each claim's paired differences and 95% intervals, from a ``"verdicts"`` table.

    A claim's first specification, the paper's, is a filled circle, and any other is an open
    diamond. A claim with only one is a square. A grey band marks negligible differences. With a
    ``dataset`` column each data set has a colour; without one, each claim's answer is written
    beside it. If some effects are large, the axis is logarithmic beyond 0.01, so that the small
    ones can still be seen.
    """
    rows = verdicts.reset_index(drop=True)
    datasets = rows.get("dataset", pd.Series("", rows.index)).astype("category")
    rows["color"] = [SERIES[code % len(SERIES)] for code in datasets.cat.codes]
    tests = rows.groupby(["claim", datasets], observed=True)["claim"]
    rows["marker"] = np.select(
        [tests.transform("size") == 1, tests.cumcount() == 0], ["s", "o"], "D"
    )
    labels, heights = _lay_out(rows)
    figure, ax = plt.subplots(figsize=(6.4, 2 + 0.17 * heights.sum()))
    tops = heights.cumsum() - heights
    for (claim, own), top, height in zip(
        rows.groupby("claim", sort=False), tops, heights, strict=True
    ):
        places = top + height / 2 + _SPACING * (np.arange(len(own)) - (len(own) - 1) / 2)
        for row, place in zip(own.itertuples(), places, strict=True):
            ax.plot([row.low, row.high], [place] * 2, color=row.color)
            _mark(ax, [row.difference], [place], row.color, row.marker)
        ax.axhline(top, color=MUTED, linewidth=0.4)
        if "dataset" not in rows:
            answer = textwrap.fill(rows.loc[rows["claim"] == claim, "answer"].iloc[0], 13)
            place = (1.02, top + height / 2)
            ax.annotate(answer, place, xycoords=ax.get_yaxis_transform(), va="center", fontsize=9)
    ax.axvspan(-NEGLIGIBLE, NEGLIGIBLE, color=MUTED, alpha=0.2, linewidth=0)
    ax.axvline(0, color=INK, linewidth=1, zorder=1)
    ax.set_yticks(tops + heights / 2, labels, fontsize=9.5)
    ax.set_ylim(heights.sum(), 0)
    ax.grid(axis="y", visible=False)
    _scale(ax, rows)
    _legend(ax, rows, datasets)
    figure.suptitle(title or "Each claim under each specification", x=0.01, ha="left")
    return ax


def _lay_out(rows: pd.DataFrame) -> tuple[list[str], np.ndarray]:
    """Give each claim's label, and its height in lines."""
    labels, heights = [], []
    for claim, own in rows.groupby("claim", sort=False):
        standing = own["standing"].iloc[0]
        lines = textwrap.wrap(claim if standing == "primary" else f"{claim} [{standing}]", 30)
        labels.append("\n".join(lines))
        heights.append(max(_SPACING * len(own), len(lines), 2) + 0.6)
    return labels, np.array(heights)


def _mark(ax: Axes, x: list, y: list, color: str, marker: str, label: str = "") -> None:
    face = "white" if marker == "D" else color
    ax.plot(x, y, marker, color=color, markerfacecolor=face, markersize=5, label=label)


def _scale(ax: Axes, rows: pd.DataFrame) -> None:
    label = f"Gain in {' or '.join(rows['metric'].unique())},\nwith its 95% interval"
    if rows["high"].max() - rows["low"].min() > _WIDEST_LINEAR_AXIS:
        ax.set_xscale("symlog", linthresh=_LINEAR_UP_TO, linscale=0.7)
        ax.xaxis.set_major_formatter(lambda x, _: f"{x:g}".replace("-", "\N{MINUS SIGN}"))
        ax.xaxis.set_minor_locator(NullLocator())
        ax.tick_params(axis="x", labelsize=9)
        label += f"\n(logarithmic beyond ±{_LINEAR_UP_TO})"
    else:
        ax.xaxis.set_major_locator(MaxNLocator(4))
    ax.set_xlabel(label)


def _legend(ax: Axes, rows: pd.DataFrame, datasets: pd.Series) -> None:
    if "D" in set(rows["marker"]):
        for marker, general in _SPECIFICATIONS.items():
            names = rows.loc[rows["marker"] == marker, "specification"].unique()
            if len(names):
                _mark(ax, [], [], INK, marker, names[0] if len(names) == 1 else general)
    if "dataset" in rows:
        for name, colors in rows["color"].groupby(datasets, observed=True):
            ax.plot([], color=colors.iloc[0], label=name)
    if ax.get_legend_handles_labels()[0]:
        ax.figure.legend(loc="outside lower center", ncols=3, fontsize=9)
