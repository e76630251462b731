"""Run the function of kmeanslab.study.tasks that the plan names for this job."""

from kmeanslab.study.jobs import run

run(snakemake)
