rule yardstick:
    """20 plain seedings, or 10 runs of the default k-means, to measure costs against."""
    input:
        unpack(YARDSTICK.inputs),
    output:
        "results/_yardsticks/{dataset}/{method}/seed{seed}/k{k}.{key}.npz",
    log:
        "results/logs/yardstick/{dataset}/{method}/seed{seed}/k{k}.{key}.log",
    priority: 1
    group:
        YARDSTICK.group
    conda:
        CONDA
    threads: YARDSTICK.threads
    resources:
        mem_mb=YARDSTICK.mem_mb,
        runtime=YARDSTICK.runtime,
    params:
        call=YARDSTICK.call,
    script:
        "../scripts/task.py"


rule fit:
    """One algorithm at one K: all its repeats and corruption levels."""
    input:
        unpack(FIT.inputs),
    output:
        "results/{study}/fits/{dataset}/{reduction}/{algorithm}/k{k}.{key}.npz",
    log:
        "results/logs/fit/{study}/{dataset}/{reduction}/{algorithm}/k{k}.{key}.log",
    group:
        FIT.group
    conda:
        CONDA
    threads: FIT.threads
    resources:
        mem_mb=FIT.mem_mb,
        runtime=FIT.runtime,
    params:
        call=FIT.call,
    script:
        "../scripts/task.py"


rule score:
    """Collect a study's cells, and set them against the yardsticks."""
    input:
        files=lambda w: session.study_files(w.study),
        stamp=lambda w: plan.score_stamp(w.study),
    output:
        runs="results/{study}/runs.csv",
        description="results/{study}/study.json",
    log:
        "results/logs/score/{study}.log",
    wildcard_constraints:
        study=studies_of("clustering"),
    conda:
        CONDA
    resources:
        mem_mb=memory_of(plan.score_needs),
        runtime=minutes_of(plan.score_needs),
    params:
        manifest=lambda w: plan.manifest(w.study),
    script:
        "../scripts/score.py"
