"""The columns that every runs.csv has. docs/outputs.md says what each means."""

COLUMNS = (
    *("dataset", "algorithm", "k", "reduction", "predictor"),
    *("corruption_model", "corruption", "repeat", "cost", "seconds"),
    *("reduced_cost", "reduction_seconds", "stepped_cost"),
    *("yardstick", "cost_over_yardstick", "best_known", "cost_over_best", "seconds_to_1pct"),
    *("ari", "nmi", "momentum_sum", "n_iter", "distinct_centres", "alpha", "beta"),
    *("hint_error", "restored", "hinted", "stored", "seed", "status", "accuracy", "cpu_seconds"),
)
#: Those that need the true classes.
AGAINST_TRUTH = ("accuracy", "ari", "nmi")
