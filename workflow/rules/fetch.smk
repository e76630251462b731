rule fetch:
    """Download a source file, from KMEANSLAB_MIRROR if it has it, and check it."""
    output:
        file=update("<data>/raw/{file}"),  # its checksum vouches for a copy that is there already
    log:
        "<results>/logs/fetch/{file}.log",
    wildcard_constraints:
        file="|".join(map(re.escape, SETTINGS.sources)),
    priority: 2
    retries: 0  # the download makes its own
    localrule: True  # compute nodes are often offline
    conda:
        "../../envs/kmeanslab.yaml"
    params:
        source=lambda wildcards: vars(SETTINGS.sources[wildcards.file]),
    script:
        "../scripts/fetch.py"
