from kmeanslab.study.plan.code import PACKAGE, code_of

TEMPLATES = PACKAGE / "report" / "templates"


def page_stamp(study, builder, settings=None):
    """It changes with the code that draws, so an edit to a figure redraws and refits nothing."""
    publishing = plan.keys.key(("kmeanslab.report.publish",))
    home = builder.rpartition(".")[0]
    return plan.stamp(f"page/{study}", home, [publishing, settings], [TEMPLATES])


def provenance(code, sources=()):
    """What a page says of the modules and files that its results came from."""
    versions = plan.keys.versions(code)
    hashes = {name: code_of(name).digest[:16] for name in code}
    return {"sources": list(sources), "versions": versions, "code": hashes}


def in_report(folder, suffix):
    """A study's figures or tables, as they appear in `snakemake --report`."""
    return report(
        directory(f"results/{{study}}/{folder}"),
        patterns=[f"{{name}}.{suffix}"],
        caption=f"../report/{folder}.rst",
        category="{study}",
        subcategory=folder.capitalize(),
        labels={"name": "{name}"},
    )


PAGE = {
    "page": "results/{study}/report.html",
    "summary": "results/{study}/summary.json",
    "captions": "results/{study}/captions.rst",
    "figures": in_report("figures", "png"),
    "tables": in_report("tables", "csv"),
}
CLUSTERING_REPORT = "kmeanslab.report.clustering.clustering_report"


report: "../report/workflow.rst"


rule page:
    """A clustering study's tables, figures and page."""
    input:
        runs="results/{study}/runs.csv",
        description="results/{study}/study.json",
        files=lambda w: session.study_files(w.study),
        stamp=lambda w: page_stamp(w.study, CLUSTERING_REPORT),
    output:
        **PAGE,
    log:
        "results/logs/page/{study}.log",
    wildcard_constraints:
        study=studies_of("clustering"),
    conda:
        CONDA
    resources:
        mem_mb=growing(2000),
        runtime=growing(15),
    params:
        builder=CLUSTERING_REPORT,
        arguments={},
    script:
        "../scripts/page.py"


rule index:
    """The page that leads to every study."""
    input:
        pages=lambda w: expand(PAGE["summary"], study=wanted_studies()),
        stamp=lambda w: plan.stamp(
            "index", "kmeanslab.report.index", listed_studies(), [TEMPLATES]
        ),
    output:
        "results/report.html",
    log:
        "results/logs/index.log",
    localrule: True
    conda:
        CONDA
    params:
        studies=lambda w: listed_studies(),
    script:
        "../scripts/index.py"
