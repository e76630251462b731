import re
from pathlib import Path

from snakemake.exceptions import WorkflowError

from kmeanslab.study.config.base import NAME
from kmeanslab.study.config.studies import REDUCTION
from kmeanslab.study.plan.job import Job
from kmeanslab.study.plan.keys import KEY
from kmeanslab.study.plan.resources import growing

CONDA = str(Path(workflow.basedir, "envs", "kmeanslab.yaml"))
CONDA_RESNET = str(Path(workflow.basedir, "envs", "resnet.yaml"))


wildcard_constraints:
    study=NAME,
    dataset=NAME,
    algorithm=NAME,
    reduction=f"none|{REDUCTION}",
    k=r"\d+",
    key=KEY,


def memory_of(needs):
    """For a rule whose needs are those of its study."""
    return lambda w, attempt: growing(needs(w.study).mem_mb)(w, attempt)


def minutes_of(needs):
    return lambda w, attempt: growing(needs(w.study).minutes)(w, attempt)


def studies_of(kind):
    """A wildcard constraint for the studies of one kind."""
    names = [name for name, study in plan.config.studies.items() if study.kind == kind]
    return "|".join(map(re.escape, names)) or "(?!)"


def pages(studies):
    return [*(f"results/{study}/report.html" for study in studies), "results/report.html"]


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


class Planned:
    """A rule's inputs, settings and resources, from the job that the plan holds for its wildcards.

    The output's name holds a key: a hash of the job's code, settings, inputs and libraries. So a job
    runs exactly when no file with its present key exists, whatever Snakemake remembers.
    """

    def __init__(self, find, small_group=None):
        self.find, self.small_group = find, small_group

    def inputs(self, wildcards):
        job = self.find(wildcards)
        if job.key != wildcards.key:
            raise WorkflowError(f"The code, data or settings now call for {job.path}. Run again.")
        return {
            name: source.path if isinstance(source, Job) else ancient(source.path)
            for name, source in job.inputs.items()
        }

    def call(self, wildcards):
        return self.find(wildcards).call

    def threads(self, wildcards):
        return self.find(wildcards).needs.threads

    def mem_mb(self, wildcards, attempt):
        return growing(self.find(wildcards).needs.mem_mb)(wildcards, attempt)

    def runtime(self, wildcards, attempt):
        return growing(self.find(wildcards).needs.minutes)(wildcards, attempt)

    def group(self, wildcards):
        return self.small_group if self.find(wildcards).needs.is_small else None


PREPARE = Planned(lambda w: plan.prepare(w.dataset))
REDUCE = Planned(lambda w: plan.reduce(w.dataset, w.reduction))
VIEW = Planned(lambda w: plan.view(w.dataset))
YARDSTICK = Planned(
    lambda w: plan.yardstick(w.dataset, w.method, int(w.k), int(w.seed)), "yardsticks"
)
TRAIN = Planned(lambda w: plan.train(w.dataset, int(w.epochs)))
CLASSIFY = Planned(lambda w: plan.classify(w.study, w.dataset))
PREDICT = Planned(lambda w: plan.predict(w.study, w.dataset, int(w.k)))
FIT = Planned(lambda w: plan.fit(w.study, w.dataset, w.reduction, w.algorithm, int(w.k)), "fits")
