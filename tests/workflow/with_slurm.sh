#!/usr/bin/env bash
# Run a command beside a one-node SLURM, which lives in a network of its own and is stopped after.
# It needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if [ -z "${KMEANSLAB_TEST_SLURM:-}" ]; then
    for program in slurmctld slurmd sbatch munged ip unshare; do
        command -v "$program" >/dev/null || { echo "$program is not installed" >&2 && exit 1; }
    done
    KMEANSLAB_TEST_SLURM=1 exec unshare --net "$0" "$@"
fi

ip link set lo up
ip addr add 127.0.0.2/8 dev lo # SLURM resolves no address on a host that has only 127.0.0.1

home=$(mktemp -d)
stop() {
    scancel --user="$(id -un)" 2>/dev/null || true
    for file in "$home"/*.pid; do
        [ -f "$file" ] && pid=$(cat "$file") && kill "$pid" && tail --pid="$pid" -f /dev/null
    done
    rm -rf "$home"
}
chmod 755 "$home"
mkdir "$home"/{state,spool,munge,bin}
export SLURM_CONF=$home/slurm.conf
trap stop EXIT

host=$(hostname -s)
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$home/munge/socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/controller.pid
SlurmdPidFile=$home/node.pid
SlurmctldLogFile=$home/controller.log
SlurmdLogFile=$home/node.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
ReturnToService=2
MinJobAge=3600
NodeName=$host NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=$((4000 * $(nproc)))
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
END

# Snakemake's plugin clears SLURM's variables, and srun would then ask DNS for its configuration.
printf '#!/bin/sh\nSLURM_CONF=%s exec %s "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$home/bin/srun"
chmod +x "$home/bin/srun"
PATH=$home/bin:$PATH

mungekey --create --keyfile="$home/munge/key"
munged --key-file="$home/munge/key" --socket="$home/munge/socket" --pid-file="$home/z-munge.pid" \
    --log-file="$home/munge/log" --seed-file="$home/munge/seed"
slurmctld
slurmd
timeout 60 sh -c 'until sinfo --noheader --format=%t | grep -qx idle; do sleep 0.5; done'

"$@"
