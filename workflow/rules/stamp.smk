rule stamp:
    """An empty file named by a key, as an input of rules whose outputs have fixed names.

    Snakemake makes a missing file only if that file has a new input, so a missing stamp gets one.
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
