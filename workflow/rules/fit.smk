rule fit:
    """One algorithm at one K: all its repeats and corruption levels."""
    input:
        data=rules.prepare.output,
        reduced=branch(lambda w: w.reduction != "none", then=rules.reduce.output),
        hints=hints_taken,
        kernels=rules.compile_kernels.output.done,
    output:
        fit="<results>/{study}/fits/{dataset}/{reduction}/{algorithm}/k{k}.npz",
    log:
        "<results>/logs/fit/{study}/{dataset}/{reduction}/{algorithm}/k{k}.log",
    wildcard_constraints:
        study=studies_of("clustering"),
        k=r"\d+|truth",
    group:
        group_if_small
    conda:
        "../../envs/kmeanslab.yaml"
    threads: threads_of(fit_jobs.fit)
    resources:
        **needs_of(fit_jobs.fit),
        fit_slots=1,  # the SLURM profile gives a group one slot
    params:
        settings=settings_of(fit_jobs.fit),
        fingerprint=fingerprint_of(fit_jobs.fit),
        attempt=attempt_at("fit"),
    script:
        "../scripts/fit.py"


rule user_metric:
    """One of the user's metrics, for every cell of a data set."""
    input:
        data=rules.prepare.output,
        fits=every("fits"),
    output:
        scores="<results>/{study}/metrics/{dataset}/{metric}.npz",
    log:
        "<results>/logs/user_metric/{study}/{dataset}/{metric}.log",
    conda:
        "../../envs/kmeanslab.yaml"
    resources:
        **needs_of(fit_jobs.user_metric),
    params:
        settings=settings_of(fit_jobs.user_metric),
        fingerprint=fingerprint_of(fit_jobs.user_metric),
        attempt=attempt_at("user_metric"),
    script:
        "../scripts/user_metric.py"


rule score:
    """Collect a study's cells, and set them against the yardsticks."""
    input:
        data=every("data"),
        reduced=every("reduced"),
        yardsticks=every(*data_jobs.YARDSTICK_RUNS),
        hints=every("hints"),
        fits=every("fits"),
        metrics=every("metrics"),
    output:
        runs="<results>/{study}/runs.csv",
        description="<results>/{study}/study.json",
    log:
        "<results>/logs/score/{study}.log",
    wildcard_constraints:
        study=studies_of("clustering"),
    conda:
        "../../envs/kmeanslab.yaml"
    resources:
        **needs_of(fit_jobs.score),
    params:
        settings=settings_of(fit_jobs.score),
        fingerprint=fingerprint_of(fit_jobs.score),
        files=lambda wildcards: study_files(wildcards.study),
    script:
        "../scripts/score.py"
