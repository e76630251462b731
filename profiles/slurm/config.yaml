# snakemake --profile profiles/slurm. docs/cluster.md says how to adapt it.
executor: slurm
jobs: 200
# Memory and run time double on each retry.
retries: 2
keep-going: true
latency-wait: 60
# Jobs that take about as long as their submission go 25 to a SLURM job.
group-components:
  fits: 25
  yardsticks: 25
# default-resources:
#   slurm_partition: normal
#   slurm_account: my_project
# set-resources:
#   train_resnet18:
#     slurm_partition: gpu
