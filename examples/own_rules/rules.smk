OWN_TARGETS += ["cheapest/flowers.csv", "centres/flowers-k3.csv"]


rule cheapest:
    """Downstream of a study's table."""
    input:
        runs=rules.score.output.runs,
    output:
        "cheapest/{study}.csv",
    run:
        import pandas as pd

        runs = pd.read_csv(input.runs)
        runs.groupby(["algorithm", "k"]).cost.min().to_csv(output[0])


rule centres:
    """Downstream of one fit."""
    input:
        fit="<results>/{study}/fits/iris/none/kmeans/k{k}.npz",
    output:
        "centres/{study}-k{k}.csv",
    run:
        import numpy as np

        np.savetxt(output[0], np.load(input.fit)["centres/none/0.0/0"], delimiter=",")
