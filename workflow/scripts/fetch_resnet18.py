"""Download the ResNet18's ImageNet weights."""

from kmeanslab.study.jobs import logged

with logged(snakemake.log[0]):
    from kmeanslab.hints.resnet import fetch_pretrained
    from kmeanslab.io.atomic import writing

    with writing(snakemake.output[0]) as partial:
        fetch_pretrained(partial)
