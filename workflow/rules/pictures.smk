rule fit_blobs:
    """Every start, move and β on one set of blobs."""
    input:
        records=RECORDS,
        kernels=rules.compile_kernels.output.done,
    output:
        runs="<results>/{study}/runs.csv",
        arrays="<results>/{study}/fits.npz",
    log:
        "<results>/logs/fit_blobs/{study}.log",
    wildcard_constraints:
        study=studies_of("blobs"),
    conda:
        "../../envs/kmeanslab.yaml"
    resources:
        **needs_of(picture_jobs.fit_blobs),
    params:
        settings=settings_of(picture_jobs.fit_blobs),
        fingerprint=fingerprint_of(picture_jobs.fit_blobs),
    script:
        "../scripts/fit_blobs.py"


rule fit_image:
    """PCA, the autoencoder, and hard and soft k-means on one image's pixels."""
    input:
        files=users_files(picture_jobs.fit_image),
        downloads=downloads(picture_jobs.fit_image),
        records=RECORDS,
        kernels=rules.compile_kernels.output.done,
    output:
        fits="<results>/{study}/fits/{image}.npz",
    log:
        "<results>/logs/fit_image/{study}/{image}.log",
    wildcard_constraints:
        study=studies_of("images"),
        image=r"\w+",
    conda:
        "../../envs/kmeanslab.yaml"
    resources:
        **needs_of(picture_jobs.fit_image),
    params:
        settings=settings_of(picture_jobs.fit_image),
        fingerprint=fingerprint_of(picture_jobs.fit_image),
    script:
        "../scripts/fit_image.py"


rule score_images:
    """Collect the errors of a study's images."""
    input:
        fits=lambda w: expand(
            rules.fit_image.output, study=w.study, image=SETTINGS.studies[w.study].named
        ),
    output:
        runs="<results>/{study}/runs.csv",
    log:
        "<results>/logs/score_images/{study}.log",
    wildcard_constraints:
        study=studies_of("images"),
    localrule: True
    conda:
        "../../envs/kmeanslab.yaml"
    params:
        fingerprint=fingerprint_of(page_jobs.page),
    script:
        "../scripts/score_images.py"
