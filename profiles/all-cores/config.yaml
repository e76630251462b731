# `kmeanslab run` puts this under a profile of yours, for the case that yours sets no cores.
cores: all
