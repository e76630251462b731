from dataclasses import asdict
from importlib.util import find_spec

from kmeanslab.study.config.pictures import BUILT_IN_IMAGES, SOURCE_IMAGES

IMAGES_CODE = ("kmeanslab.study.tasks.images", "kmeanslab.cluster.kmeans", "kmeanslab.cluster.soft")
IMAGES_REPORT = "kmeanslab.report.papers.images.images_report"


def image_source(study, name):
    """An image's path, and its checksum and credit."""
    image = plan.config.studies[study].named[name]
    if image in SOURCE_IMAGES:
        file = SOURCE_IMAGES[image]
        return plan.source_file(file), asdict(plan.sources[file])
    credit = {}
    if image in BUILT_IN_IMAGES:
        image = str(Path(find_spec("sklearn").origin).parent / f"datasets/images/{image}.jpg")
        credit = {"citation": "A sample photograph of scikit-learn", "licence": "CC BY 2.0"}
    return image, {"name": Path(image).name, "sha256": plan.user_file(image).content, **credit}


def image_settings(wildcards):
    study = plan.config.studies[wildcards.study]
    return study.model_dump(include={"k", "max_side", "repeats", "seed"})


def image_stamp(wildcards):
    _, source = image_source(wildcards.study, wildcards.image)
    key = plan.keys.key(IMAGES_CODE, image_settings(wildcards), source["sha256"])
    return plan.stamp(f"fit_image/{wildcards.study}/{wildcards.image}", IMAGES_CODE[0], key)


def images_page_arguments(wildcards):
    study = plan.config.studies[wildcards.study]
    sources = [image_source(wildcards.study, name)[1] for name in study.named]
    settings = study.model_dump() | {"images": list(study.named)}
    return {"settings": settings, "provenance": provenance(IMAGES_CODE, sources)}


rule fit_image:
    """PCA, the autoencoder, and hard and soft k-means on one image's pixels."""
    input:
        image=lambda w: ancient(image_source(w.study, w.image)[0]),
        stamp=image_stamp,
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
        mem_mb=growing(2000),
        runtime=growing(15),
    params:
        settings=image_settings,
    script:
        "../scripts/fit_image.py"


use rule page as images_page with:
    input:
        fits=lambda w: expand(
            rules.fit_image.output, study=w.study, image=plan.config.studies[w.study].named
        ),
        stamp=lambda w: page_stamp(w.study, IMAGES_REPORT, images_page_arguments(w)),
    output:
        **PAGE,
        runs="results/{study}/runs.csv",
    wildcard_constraints:
        study=studies_of("images"),
    params:
        builder=IMAGES_REPORT,
        arguments=images_page_arguments,
