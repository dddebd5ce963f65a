"""Full clusters with a long queue of mixed jobs, on Flux and as Slurm lists them."""

import random
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from inputs import ALLOCATED, generated, loaded, write, write_all
from timing import Json, run

CORES = 64
WIDEST = 256  # nodes
START = 1767229200  # inputs.NOW


@dataclass(frozen=True)
class Job:
    nodes: int
    cores: int  # on each
    seconds: int


def running(nodes: int) -> Iterator[Job]:
    """They fill the cluster, and end at times that differ."""
    rng = random.Random(1)
    while nodes:
        job = Job(min(nodes, rng.choice((1, 1, 2, 4, 8))), CORES, rng.randrange(600, 43200))
        nodes -= job.nodes
        yield job


def waiting(count: int, widest: int) -> Iterator[Job]:
    """A third take part of one node. The others take whole nodes, mostly a few."""
    rng = random.Random(2)
    for _ in range(count):
        seconds = 60 * rng.randrange(10, 720)
        if rng.randrange(3) == 0:
            yield Job(1, rng.choice((1, 4, 16, 32)), seconds)
        else:
            yield Job(int(widest ** rng.random() ** 2), CORES, seconds)


PROBE = Job(4, CORES, 7200)


def jobspec(group: str, job: Job) -> Json:
    cores = {"type": "core", "count": job.cores}
    slot = {"type": "slot", "count": 1, "label": "task", "with": [cores]}
    node = {"type": "node", "count": job.nodes, "exclusive": True, "with": [slot]}
    return {
        "version": 1,
        "resources": [node if job.cores == CORES else slot],
        "tasks": [{"command": ["true"], "slot": "task", "count": {"per_slot": 1}}],
        "attributes": {"system": {"duration": job.seconds}, "user": {"group": group}},
    }


def queued_behind(jobs: Iterable[Job], nodes: int, queue: Iterable[Job], policy: str,
                  name: str) -> str:
    cluster = generated(f"cluster --nodes {nodes} --cores {CORES} --format r")
    config = write({"queue_policy": policy})
    state = loaded(f"--config {config} {cluster}", name)
    first = [jobspec(f"r{i}", job) for i, job in enumerate(jobs)]
    run(f"rm-match {state} {write_all(first)}", ALLOCATED, len(first))
    rest = [jobspec(f"w{i}", job) for i, job in enumerate(queue)]
    run(f"rm-match {state} --enqueue {write_all(rest)}", '"group"', len(rest))
    return state


def flux_state(nodes: int, count: int, policy: str, widest: int = WIDEST) -> str:
    return queued_behind(running(nodes), nodes, waiting(count, widest), policy,
                         f"{policy}-{nodes}-{count}")


def behind_no_limits(nodes: int, count: int) -> str:
    """Only every thirtieth running job has a limit, so the wide reservations have no start."""
    jobs = (replace(job, seconds=0) if i % 30 else job for i, job in enumerate(running(nodes)))
    return queued_behind(jobs, nodes, waiting(count, WIDEST), "conservative", f"open-{count}")


def after_early_ends(nodes: int, count: int, policy: str) -> str:
    """Every fortieth running job is over, and a dispatch has followed."""
    state = flux_state(nodes, count, policy)
    ended = [f"r{i}" for i, _ in enumerate(running(nodes)) if i % 40 == 0]
    run(f"rm-cancel {state} {' '.join(ended)}", '"cancelled"', len(ended))
    run(f"rm-dispatch {state}")
    return state


def stamp(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(START + seconds))


def slurm_job(number: int, job: Job, fields: str) -> str:
    limit = f"{job.seconds // 3600:02}:{job.seconds // 60 % 60:02}:{job.seconds % 60:02}"
    return (f"JobId={number} JobName=job UserId=u{number % 50}(1000) Priority=100 Partition=batch"
            f" TimeLimit={limit} SubmitTime={stamp(0)} NumNodes={job.nodes}"
            f" NumTasks={job.nodes} CPUs/Task={job.cores} {fields} MinCPUsNode={job.cores}"
            " MinMemoryCPU=1000M OverSubscribe=OK")


def slurm_lines(nodes: int, count: int) -> Iterator[str]:
    yield f"Configuration data as of {stamp(0)}"
    yield "DefMemPerCPU = 1000"
    yield "SchedulerType = sched/backfill"
    yield "SelectTypeParameters = CR_CORE_MEMORY"
    yield "PartitionName=batch Default=YES MaxTime=1-00:00:00 State=UP"
    for node in range(nodes):
        yield (f"NodeName=n{node} CoresPerSocket={CORES // 2} CPUAlloc={CORES} CPUTot={CORES}"
               f" RealMemory=256000 AllocMem={CORES * 1000} Sockets=2 State=ALLOCATED"
               " ThreadsPerCore=1 Partitions=batch")
    first = 0
    for number, job in enumerate(running(nodes), 1):
        hosts = f"n[{first}-{first + job.nodes - 1}]"
        first += job.nodes
        yield slurm_job(number, job,
                        f"JobState=RUNNING StartTime={stamp(0)} EndTime={stamp(job.seconds)}"
                        f" NodeList={hosts} JOB_GRES=(null)   Nodes={hosts}"
                        f" CPU_IDs=0-{CORES - 1} Mem={CORES * 1000} GRES=")
    for number, job in enumerate(waiting(count, WIDEST), nodes + 1):
        yield slurm_job(number, job, "JobState=PENDING Reason=Priority")


def slurm_listings(nodes: int, count: int) -> str:
    path = Path(f"slurm-{nodes}-{count}")
    path.write_text("".join(line + "\n" for line in slurm_lines(nodes, count)), encoding="utf-8")
    return path.name


def slurm_probe() -> str:
    options = f"-N {PROBE.nodes} -c {PROBE.cores} -t {PROBE.seconds // 60}"
    Path("probe.sh").write_text(f"#!/bin/sh\n#SBATCH {options}\n", encoding="utf-8")
    return "probe.sh"
