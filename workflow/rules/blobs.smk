rule fit_blobs:
    """Every start, move and β on one set of blobs."""
    input:
        stamp=lambda w: plan.blobs_stamp(w.study),
    output:
        runs="results/{study}/runs.csv",
        arrays="results/{study}/fits.npz",
    log:
        "results/logs/fit_blobs/{study}.log",
    wildcard_constraints:
        study=studies_of("blobs"),
    priority: -1  # by then other jobs have compiled its kernels
    conda:
        CONDA
    resources:
        mem_mb=memory_of(plan.picture_needs),
        runtime=minutes_of(plan.picture_needs),
    params:
        settings=lambda w: plan.blobs_settings(w.study),
    script:
        "../scripts/fit_blobs.py"


use rule page as blobs_page with:
    input:
        **rules.fit_blobs.output,
        stamp=lambda w: plan.page_stamp(w.study),
    wildcard_constraints:
        study=studies_of("blobs"),
