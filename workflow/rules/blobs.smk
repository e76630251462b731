BLOBS_CODE = ("kmeanslab.study.tasks.blobs", "kmeanslab.cluster.kmeans", "kmeanslab.cluster.soft")
BLOBS_REPORT = "kmeanslab.report.papers.blobs.blobs_report"


def blobs_settings(wildcards):
    return plan.config.studies[wildcards.study].model_dump(exclude={"kind", "title", "description"})


def blobs_page_arguments(wildcards):
    settings = plan.config.studies[wildcards.study].model_dump()
    return {"settings": settings, "provenance": provenance(BLOBS_CODE)}


rule fit_blobs:
    """Every start, move and β on one set of blobs."""
    input:
        stamp=lambda w: plan.stamp(
            f"fit_blobs/{w.study}", BLOBS_CODE[0], plan.keys.key(BLOBS_CODE, blobs_settings(w))
        ),
    output:
        runs="results/{study}/runs.csv",
        arrays="results/{study}/fits.npz",
    log:
        "results/logs/fit_blobs/{study}.log",
    wildcard_constraints:
        study=studies_of("blobs"),
    conda:
        CONDA
    resources:
        mem_mb=growing(1500),
        runtime=growing(15),
    params:
        settings=blobs_settings,
    script:
        "../scripts/fit_blobs.py"


use rule page as blobs_page with:
    input:
        **rules.fit_blobs.output,
        stamp=lambda w: page_stamp(w.study, BLOBS_REPORT, blobs_page_arguments(w)),
    wildcard_constraints:
        study=studies_of("blobs"),
    params:
        builder=BLOBS_REPORT,
        arguments=blobs_page_arguments,
