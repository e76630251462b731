"""Fill the cache of compiled kernels."""

from kmeanslab.study.running import running

with running(snakemake):
    from kmeanslab.cluster.warm import compile_kernels

    compile_kernels([float], ["kmeans"])
