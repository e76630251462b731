PAGE = {
    "page": "results/{study}/report.html",
    "summary": "results/{study}/summary.json",
    "captions": "results/{study}/captions.rst",
    "figures": in_report("figures", "png"),
    "tables": in_report("tables", "csv"),
}


report: "../report/workflow.rst"


rule page:
    """A clustering study's tables, figures and page."""
    input:
        runs="results/{study}/runs.csv",
        description="results/{study}/study.json",
        files=lambda w: session.study_files(w.study),
        stamp=lambda w: plan.page_stamp(w.study),
    output:
        **PAGE,
    log:
        "results/logs/page/{study}.log",
    wildcard_constraints:
        study=studies_of("clustering"),
    conda:
        CONDA
    resources:
        mem_mb=memory_of(plan.page_needs),
        runtime=minutes_of(plan.page_needs),
    params:
        page=lambda w: plan.page(w.study),
    script:
        "../scripts/page.py"


rule index:
    """The page that leads to every study."""
    input:
        pages=lambda w: expand(PAGE["summary"], study=session.wanted_studies()),
        stamp=lambda w: plan.index_stamp(session.listed_studies()),
    output:
        "results/report.html",
    log:
        "results/logs/index.log",
    localrule: True
    conda:
        CONDA
    params:
        studies=lambda w: session.listed_studies(),
    script:
        "../scripts/index.py"
