# Snakemake applies this to every run, on top of any --profile.
cores: all
scheduler: greedy
# Keys in file names follow code, settings and data; Snakemake's triggers would redo too much.
rerun-triggers: mtime
# After a kill, the same command carries on. The workflow takes a lock that can't outlive it.
rerun-incomplete: true
nolock: true
