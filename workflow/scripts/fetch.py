"""Download one source file."""

from pathlib import Path

from kmeanslab.study.running import running

with running(snakemake):
    from kmeanslab.io.checksums import find_fault
    from kmeanslab.io.download import fetch
    from kmeanslab.io.sources import Source

    source, path = Source(**snakemake.params.source), Path(snakemake.output.file)
    if not path.exists() or find_fault(source, path):
        fetch(source, path)
