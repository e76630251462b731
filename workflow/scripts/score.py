"""Write a study's runs.csv and study.json."""

from pathlib import Path

from kmeanslab.study.running import running

with running(snakemake):
    from kmeanslab.study.tasks.score import score

    runs, description = map(Path, snakemake.output)
    score(runs, description, snakemake.params.settings, snakemake.params.files)
