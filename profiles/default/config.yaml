# Snakemake applies this to every run, on top of any --profile.
__use_yte__: true
__definitions__:
  - import os, sys
# Where there is a profile, it has the say on the cores.
?if "SNAKEMAKE_PROFILE" not in os.environ and not any(a.startswith("--profile") for a in sys.argv):
  cores: all
scheduler: greedy
# One study's failure doesn't stop the others.
keep-going: true
# After a kill, the same command carries on. The workflow takes a lock that can't outlive it.
rerun-incomplete: true
nolock: true
