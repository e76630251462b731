"""Run a study on one of its images."""

from pathlib import Path

from kmeanslab.study.running import running

with running(snakemake):
    from kmeanslab.study.tasks.images import run_image

    settings = dict(snakemake.params.settings)
    (image,) = settings.pop("paths") or snakemake.input.downloads
    run_image(snakemake.output.fits, Path(image), **settings)
