rule stamp:
    """An empty file named by a key, as an input of rules whose outputs have fixed names.

    Snakemake ignores a missing input while the outputs that need it are up to date, unless
    something newer lies upstream. So a missing stamp gets a new file as its input.
    The older stamps go, or an edit that is undone would find its stamp and redo nothing.
    """
    input:
        lambda w: [] if Path("results/_stamps", w.name, w.key).exists() else session.new_file(),
    output:
        "results/_stamps/{name}/{key}",
    log:
        "results/logs/stamp/{name}/{key}.log",
    localrule: True
    conda:
        CONDA
    shell:
        'find "$(dirname {output:q})" -maxdepth 1 -type f -delete 2>{log:q} && touch {output:q}'
