"""How well a signal would have to predict the answer to give the published gains.

The dose experiment guides a compressor with noisy oracles: right answers, some of them flipped.
A signal's AUC is the chance that it ranks a kept token above a deleted one of the same sentence.
"""

import numpy as np
import pandas as pd

from lib.report.findings import Findings
from lib.report.tables import published


def published_gains() -> pd.Series:
    """Return Sood et al.'s gains in F1 over no gaze, with a fixed TSM and with an adapted one."""
    f1 = published("compression")["f1"].loc["google_200k"]
    gains = f1[["frozen", "ours"]] - f1["no_fixation"]
    return gains.round(1)


def responses(findings: Findings) -> pd.DataFrame:
    """Return each signal's gain in F1 over uniform weights, with that signal's `auc`."""
    keys = ["variant", "corpus", "condition"]
    return findings.compared("f1").join(findings.means["auc"], on=keys)


def auc_reaching(gain: float, aucs: pd.Series, gains: pd.Series) -> float:
    """Return the AUC at which a curve of gains first reaches `gain`, or NaN if it never does.

    The AUCs must be in rising order. Between two of them, the curve is a straight line.
    """
    reaching = np.flatnonzero(gains >= gain)
    if not reaching.size:
        return np.nan
    first = reaching[0]
    segment = slice(max(first - 1, 0), first + 1)  # from the point before it, if there is one
    return float(np.interp(gain, gains.iloc[segment], aucs.iloc[segment]))


def needed_aucs(findings: Findings) -> pd.DataFrame:
    """Return the `auc` that a noisy oracle needs for each published gain, in each variant.

    `low` and `high` are where the edges of the plain 95% intervals reach that gain.
    """
    oracles = responses(findings).query("condition != 'gaze'").sort_values("auc")
    rows = []
    for variant, curve in oracles.groupby("variant"):
        for condition, gain in published_gains().items():
            row = {"variant": variant, "against": condition, "published": gain}
            row["auc"] = auc_reaching(gain, curve["auc"], curve["difference"])
            # The interval's upper edge reaches the gain soonest, and so gives the lowest AUC.
            row["low"] = auc_reaching(gain, curve["auc"], curve["high"])
            row["high"] = auc_reaching(gain, curve["auc"], curve["low"])
            rows.append(row)
    return pd.DataFrame(rows)
