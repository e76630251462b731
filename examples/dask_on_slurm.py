"""Cluster a Parquet folder on SLURM: python dask_on_slurm.py FOLDER K OUT"""

import sys

import dask.dataframe as dd
from dask.distributed import Client
from dask_jobqueue import SLURMCluster

from kmeanslab import KMeans

folder, k, out = sys.argv[1:]
job = {"cores": 1, "processes": 1, "memory": "2GB", "walltime": "01:00:00"}
with SLURMCluster(**job, scheduler_options={"dashboard_address": None}) as cluster:
    cluster.scale(jobs=2)
    with Client(cluster) as client:
        client.wait_for_workers(2)  # those that start later would get none of the rows
        frame = dd.read_parquet(folder)
        model = KMeans(int(k), random_state=0).fit(frame)
        frame.assign(cluster=model.labels_).to_parquet(out)
        print(model.inertia_)
