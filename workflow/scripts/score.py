"""Write a study's runs.csv and study.json."""

from kmeanslab.study.jobs import logged

with logged(snakemake.log[0], snakemake.threads):
    from kmeanslab.study.tasks.score import score

    score(snakemake.output.runs, snakemake.output.description, snakemake.params.manifest)
