rule prepare:
    """Read, scale and store a data set; a graph is embedded."""
    input:
        unpack(PREPARE.inputs),
    output:
        directory("data/prepared/{dataset}/data.{key}"),
    log:
        "results/logs/prepare/{dataset}.{key}.log",
    priority: 2
    conda:
        CONDA
    threads: PREPARE.threads
    resources:
        mem_mb=PREPARE.mem_mb,
        runtime=PREPARE.runtime,
    params:
        call=PREPARE.call,
    script:
        "../scripts/task.py"


rule reduce:
    """Project a data set on its principal components."""
    input:
        unpack(REDUCE.inputs),
    output:
        directory("data/prepared/{dataset}/{reduction}.{key}"),
    log:
        "results/logs/reduce/{dataset}/{reduction}.{key}.log",
    conda:
        CONDA
    threads: REDUCE.threads
    resources:
        mem_mb=REDUCE.mem_mb,
        runtime=REDUCE.runtime,
    params:
        call=REDUCE.call,
    script:
        "../scripts/task.py"


rule view:
    """A 2-D sample and the scree values, for the page."""
    input:
        unpack(VIEW.inputs),
    output:
        "data/prepared/{dataset}/view.{key}.npz",
    log:
        "results/logs/view/{dataset}.{key}.log",
    conda:
        CONDA
    threads: VIEW.threads
    resources:
        mem_mb=VIEW.mem_mb,
        runtime=VIEW.runtime,
    params:
        call=VIEW.call,
    script:
        "../scripts/task.py"
