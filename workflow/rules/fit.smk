from kmeanslab.study import retries as fit_retries


rule fit:
    """One algorithm at one K: all its repeats and corruption levels."""
    input:
        data=rules.prepare.output,
        reduced=branch(lambda w: w.reduction != "none", then=rules.reduce.output),
        hints=branch(takes_hints, then=rules.predict.output.hints),
        kernels=ancient(rules.compile_kernels.output.done),
    output:
        fit="<results>/{study}/fits/{dataset}/{reduction}/{algorithm}/k{k}.npz",
    log:
        "<results>/logs/fit/{study}/{dataset}/{reduction}/{algorithm}/k{k}.log",
    wildcard_constraints:
        study=studies_of("clustering"),
        k=r"\d+",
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
        attempt=lambda w: fit_retries.attempt(path_of(rules.fit.output.fit, **w)),
    script:
        "../scripts/fit.py"


rule score:
    """Collect a study's cells, and set them against the yardsticks."""
    input:
        data=every("data"),
        reduced=every("reduced"),
        yardsticks=every(*data_jobs.YARDSTICK_RUNS),
        hints=every("hints"),
        fits=every("fits"),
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
