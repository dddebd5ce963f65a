# Builders of scontrol's listings and of batch scripts. Each takes KEY=VALUE words, which come
# first in the entry and so stand before its usual ones.
export TZ=UTC

# stamp SECONDS: that long after T0, as Slurm writes it.
stamp() {
    printf '%(%FT%T)T' $((T0 + $1))
}

# snode NAME [FIELD...]: 8 CPUs and 16000 MB, in partition batch.
snode() {
    echo "NodeName=$1 ${*:2} CoresPerSocket=4 CPUAlloc=0 CPUTot=8 AvailableFeatures=(null)" \
        "Gres=(null) OS=Linux 6.1.0 #1 SMP RealMemory=16000 AllocMem=0 Sockets=2 State=IDLE" \
        "ThreadsPerCore=1 TmpDisk=0 Partitions=batch"
}

spartition() {
    echo "PartitionName=$1 ${*:2} AllowGroups=ALL AllowAccounts=ALL AllowQos=ALL AllocNodes=ALL" \
        "Default=NO DefaultTime=NONE MaxNodes=UNLIMITED MaxTime=1-00:00:00 MinNodes=0" \
        "PriorityTier=1 State=UP DefMemPerNode=UNLIMITED MaxMemPerNode=UNLIMITED"
}

# sjob ID NODES CPU_IDS END [FIELD...]: it runs from T0 until END seconds after.
sjob() {
    echo "JobId=$1 JobName=run UserId=ann(1000) GroupId=ann(1000) ${*:5} Priority=100" \
        "JobState=RUNNING TimeLimit=$(($4 / 60)):00 SubmitTime=$(stamp 0) StartTime=$(stamp 0)" \
        "EndTime=$(stamp "$4") Partition=batch NodeList=$2 JOB_GRES=(null)  " \
        "Nodes=$2 CPU_IDs=$3 Mem=${MEM:-1000} GRES=${GRES:-} MinCPUsNode=1 OverSubscribe=OK"
}

# swaiting ID [FIELD...]: one task, for an hour.
swaiting() {
    echo "JobId=$1 JobName=wait UserId=ann(1000) GroupId=ann(1000) ${*:2} Priority=100" \
        "JobState=PENDING Reason=Resources Dependency=(null) TimeLimit=01:00:00" \
        "SubmitTime=$(stamp 0) StartTime=Unknown EndTime=Unknown Partition=batch NodeList=" \
        "NumNodes=1 NumTasks=1 CPUs/Task=1 NtasksPerN:B:S:C=0:0:*:* MinCPUsNode=1" \
        "MinMemoryCPU=100M Features=(null) OverSubscribe=OK"
}

# sreservation NAME NODES START END [FIELD...]
sreservation() {
    echo "ReservationName=$1 ${*:5} StartTime=$(stamp "$3") EndTime=$(stamp "$4") Nodes=$2" \
        "PartitionName=(null) Flags=SPEC_NODES Users=ann Groups=(null) Accounts=(null)"
}

# shellcheck disable=SC2120 # the tests pass settings
sconfig() {
    echo "Configuration data as of $(stamp 0)"
    printf '%s\n' SelectTypeParameters=CR_CORE_MEMORY DefMemPerCPU=1000 "$@" | sed 's/=/   = /'
}

# site [NODE-FIELD...]: the nodes a and b, their partition and the configuration.
site() {
    snode a "$@"
    snode b "$@"
    spartition batch Default=YES
    sconfig
}

# sbatch_script OPTION...
sbatch_script() {
    echo '#!/bin/sh'
    printf '#SBATCH %s\n' "$@"
    echo 'srun app'
}

# ask OPTION...: rm-grpcheck of that script by ann, on cluster.txt.
ask() {
    sbatch_script "$@" >job.sh
    run --separate-stderr at 0 rm-grpcheck --user ann --cluster cluster.txt job.sh
}

# answer: "fits", or "busy 3600" with the start after T0.
answer() {
    field "[.status, (select(.status == \"busy\") | .start // empty | . - $T0)] | join(\" \")"
}

# shares RESOURCE: "a=8 b=2"
shares() {
    field ".placement[] | \"\\(.node)=\\(.resources[\"$1\"])\""
}
