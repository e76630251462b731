import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from kmeanslab.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def invoke(line, fails=False, input=None):
        result = CliRunner().invoke(main, line.split(), input, catch_exceptions=False)
        assert (result.exit_code != 0) == fails, result.output
        return result

    return invoke


@pytest.fixture
def customers(run):
    """Three tiers in shop.csv, with a skewed column, a category, a date and some gaps."""
    rng = np.random.default_rng(0)
    tier = rng.choice(3, 300, p=[0.5, 0.3, 0.2])
    frame = pd.DataFrame(
        {
            "id": [f"{i:04}" for i in range(300)],
            "spend": (rng.lognormal(2 * tier, 0.3) * 100).round(2),
            "age": rng.normal(np.array([25, 65, 45])[tier], 3).round(1),
            "plan": np.array(["Basic", "=Plus", "<b>Max"])[tier],
            "since": (
                pd.Timestamp("2020") + pd.to_timedelta(400 * tier + rng.integers(99, size=300), "D")
            ).strftime("%Y-%m-%d"),
            "tier": np.array(["bronze", "silver", "gold"])[tier],
        }
    )
    frame.loc[7, "age"] = frame.loc[8, "plan"] = np.nan
    frame.to_csv("shop.csv", index=False)
    return frame
