# k-means studies. config.yaml lists them, and each is a target: snakemake seeds.
# Data goes one way: fetch, prepare, reduce, predict, fit, score, draw.
# docs/extending.md shows how to add rules, and how to import this as a module.

from pathlib import Path

from snakemake.utils import min_version

from kmeanslab.study import startup
from kmeanslab.study.config.layers import importers_layers, own_layers
from kmeanslab.study.config.load import load_config

min_version("9.27")

KMEANSLAB = Path(str(workflow.current_basedir))
IMPORTED = not KMEANSLAB.samefile(workflow.basedir)
OWN_RULES = Path("rules.smk").absolute()
OWN_TARGETS = []  # rules.smk may add files to those that a plain run makes
RECORDS = startup.records_marker()

with startup.stopping_on_bad_input():
    startup.set_up_environment()
    if IMPORTED:
        SETTINGS = load_config(KMEANSLAB, importers_layers(config))
    else:
        SETTINGS = load_config(
            KMEANSLAB, own_layers(config, workflow.configfiles, OWN_RULES.exists())
        )


pathvars:
    data="data",


include: "workflow/rules/common.smk"
include: "workflow/rules/targets.smk"
include: "workflow/rules/fetch.smk"
include: "workflow/rules/prepare.smk"
include: "workflow/rules/predict.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/pictures.smk"
include: "workflow/rules/report.smk"


rule all_studies:
    """The studies of your own config, or else the demo."""
    input:
        everything_of("all"),
        lambda wildcards: OWN_TARGETS,


if OWN_RULES.exists() and not IMPORTED:

    include: str(OWN_RULES)
