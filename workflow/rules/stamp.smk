rule stamp:
    """An empty file named by a key, as an input of rules whose outputs have fixed names.

    The older stamps go, or an edit that is undone would find its stamp and redo nothing.
    """
    output:
        "results/_stamps/{name}/{key}",
    log:
        "results/logs/stamp/{name}/{key}.log",
    localrule: True
    conda:
        CONDA
    shell:
        'find "$(dirname {output:q})" -maxdepth 1 -type f -delete 2>{log:q} && touch {output:q}'
