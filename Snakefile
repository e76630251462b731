# k-means studies. config.yaml lists them, and each is a target: snakemake seeds.
# Data goes one way: fetch, prepare, reduce, predict, fit, score, report.

from snakemake.utils import min_version

from kmeanslab.study.session import Session

min_version("9.27")

session = Session(workflow)
plan = session.plan


include: "workflow/rules/common.smk"
include: "workflow/rules/fetch.smk"
include: "workflow/rules/prepare.smk"
include: "workflow/rules/predict.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/blobs.smk"
include: "workflow/rules/images.smk"
include: "workflow/rules/stamp.smk"


onstart:
    session.begin()


onsuccess:
    if Path("results/report.html").exists():
        logger.info("Open results/report.html.")


rule all:
    """The demo, or the studies of your own config.yaml."""
    default_target: True
    input:
        pages(plan.config.default),


for target, studies in session.targets().items():

    rule:
        name:
            target
        input:
            pages(studies),
