# snakemake --profile profiles/slurm. docs/cluster.md says how to adapt it.
executor: slurm
jobs: 200
# Unlike sacct, squeue also works where SLURM keeps no accounting.
slurm-status-command: squeue
# Memory and run time double on each retry.
retries: 2
keep-going: true
show-failed-logs: true
latency-wait: 60
# Fits that take about as long as their submission go 25 to a SLURM job, one after another.
group-components:
  fits: 25
resources:
  fit_slots: 1
set-resource-scopes:
  fit_slots: local
# default-resources:
#   slurm_partition: normal
#   slurm_account: my_project
# set-resources:
#   train_resnet18:
#     slurm_partition: gpu
