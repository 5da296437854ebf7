#!/usr/bin/env bash
# Runs a command beside a one-node Slurm of its own, which lives in a temporary folder and uses no system settings.
# Needs root, and Debian's slurmctld, slurmd, slurm-client and munge.
set -euo pipefail
folder=$(mktemp -d)
chmod 755 "$folder"
trap 'scancel --me || true; kill $(jobs -p); wait; rm -rf "$folder"' EXIT
export SLURM_CONF=$folder/slurm.conf
host=$(hostname -s)
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=26817
SlurmdPort=26818
SlurmUser=root
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=$host NodeAddr=127.0.0.1 CPUs=2
PartitionName=test Nodes=ALL Default=YES State=UP
CONF
mungekey --keyfile "$folder/munge.key"
munged --foreground --key-file "$folder/munge.key" --socket "$folder/munge.socket" \
  --pid-file "$folder/munge.pid" --seed-file "$folder/munge.seed" >"$folder/log" 2>&1 &
for _ in $(seq 100); do [ -S "$folder/munge.socket" ] || sleep 0.1; done
slurmctld -D >>"$folder/log" 2>&1 &
slurmd -D >>"$folder/log" 2>&1 &
for try in $(seq 60); do
  [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ] && break
  [ "$try" = 60 ] && { cat "$folder/log"; exit 1; }
  sleep 0.5
done
"$@"
