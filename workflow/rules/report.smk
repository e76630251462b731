report: "../report/workflow.rst"


rule page:
    """A study's tables, figures and page."""
    input:
        results=lambda wildcards: study_results(wildcards.study),
    output:
        page="<results>/{study}/report.html",
        summary="<results>/{study}/summary.json",
        # Snakemake empties a folder that is an output, and users keep files of their own in these.
        figures="<results>/{study}/figures/captions.rst",
        tables="<results>/{study}/tables/captions.rst",
        copies=report(
            directory("<results>/{study}/.report"),
            patterns=["{kind}/{name}.{suffix}"],
            caption="../report/caption.rst",
            category="{study}",
            subcategory="{kind}",
            labels={"name": "{name}"},
        ),
    log:
        "<results>/logs/page/{study}.log",
    wildcard_constraints:
        study=NAME,
    conda:
        "../../envs/kmeanslab.yaml"
    resources:
        **needs_of(page_jobs.page),
    params:
        settings=settings_of(page_jobs.page),
        fingerprint=fingerprint_of(page_jobs.page),
    script:
        "../scripts/page.py"


rule index:
    """Write report.html, which leads to every study. Then fail if any cell of the target did."""
    input:
        summaries=lambda w: expand(rules.page.output.summary, study=SETTINGS.targets[w.target]),
    output:
        done=touch("<results>/_indexed/{target}"),  # every target rewrites the one report.html
    log:
        "<results>/logs/index/{target}.log",
    retries: 0
    localrule: True
    conda:
        "../../envs/kmeanslab.yaml"
    params:
        settings=settings_of(page_jobs.index),
        fingerprint=fingerprint_of(page_jobs.index),
    script:
        "../scripts/index.py"
