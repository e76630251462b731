# Downloads stay on the submitting host, since compute nodes are often offline.

from dataclasses import asdict


rule fetch:
    """Download a source file, from KMEANSLAB_MIRROR if it has it, and check it."""
    output:
        "data/raw/{file}",
    log:
        "results/logs/fetch/{file}.log",
    wildcard_constraints:
        file="|".join(map(re.escape, plan.sources)),
    priority: 2
    retries: 0  # the download makes its own
    localrule: True
    conda:
        CONDA
    params:
        source=lambda w: asdict(plan.sources[w.file]),
    script:
        "../scripts/fetch.py"
