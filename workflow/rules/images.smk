rule fit_image:
    """PCA, the autoencoder, and hard and soft k-means on one image's pixels."""
    input:
        image=lambda w: ancient(plan.image_path(w.study, w.image)),
        stamp=lambda w: plan.image_stamp(w.study, w.image),
    output:
        "results/{study}/fits/{image}.npz",
    log:
        "results/logs/fit_image/{study}/{image}.log",
    wildcard_constraints:
        study=studies_of("images"),
        image=r"\w+",
    conda:
        CONDA
    resources:
        mem_mb=memory_of(plan.picture_needs),
        runtime=minutes_of(plan.picture_needs),
    params:
        settings=lambda w: plan.image_settings(w.study),
    script:
        "../scripts/fit_image.py"


use rule page as images_page with:
    input:
        fits=lambda w: expand(
            rules.fit_image.output, study=w.study, image=plan.config.studies[w.study].named
        ),
        stamp=lambda w: plan.page_stamp(w.study),
    output:
        **PAGE,
        runs="results/{study}/runs.csv",
    wildcard_constraints:
        study=studies_of("images"),
