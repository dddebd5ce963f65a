"""The rows of the benchmark. Each sets its scene, and yields figures."""

import itertools
import json
import shutil
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import backlog
import inputs
import release
from inputs import (ALLOCATED, flux_cluster, fresh, generated, jobspec, kube_cluster, loaded,
                    request, write, write_all)
from timing import (BIN, OUTPUT, Figure, Json, WrongAnswer, faster, medians, megabytes, memory,
                    peer, run, within, words)

FITS = '"status":"fits"'
QUICK = 101  # repeats of a command that takes a millisecond
SLOW = 3


def true() -> float:
    return run("true")


def undone(state: str, options: str, gives: str) -> float:
    """Times one rm-match of the group `probe`, and then takes it out again."""
    seconds = run(f"rm-match {state} {options}", gives)
    run(f"rm-cancel {state} probe", '"cancelled"')
    return seconds


def check() -> Iterator[Figure]:
    """one rm-grpcheck on 16,384 nodes that hold 110,000 allocations"""
    empty, full = loaded(flux_cluster(), "empty"), loaded(flux_cluster(), "full")
    jobs = write_all(request(f"j{i}", 8, duration=3600 + i) for i in range(110_000))
    run(f"rm-match {full} {jobs}", ALLOCATED, 110_000)
    probe = write(jobspec("probe"))
    trials = (partial(run, f"rm-grpcheck {state} {probe}", FITS) for state in (full, empty))
    on_full, on_empty, floor = medians(QUICK, *trials, true)
    yield within("rm-grpcheck beside 110,000 groups / true", on_full, floor, 2.2)
    yield within("the same / on the empty cluster", on_full, on_empty, 1.5)


def time_tenths(state: str, tenths: list[bytes]) -> list[float]:
    """Feeds one rm-match a part at a time, and waits for the answers to each."""
    seconds = []
    pipe = subprocess.PIPE
    with subprocess.Popen(words(f"rm-match {state}"), stdin=pipe, stdout=pipe) as match:
        assert match.stdin and match.stdout
        stdin = match.stdin

        def feed(part: bytes) -> None:
            stdin.write(part)
            stdin.flush()

        for part in tenths:
            count = part.count(b"\n")
            feeder = threading.Thread(target=feed, args=[part])
            started = time.perf_counter()
            feeder.start()
            answers = list(itertools.islice(match.stdout, count))
            seconds.append(time.perf_counter() - started)
            feeder.join()
            if b"".join(answers).count(ALLOCATED.encode()) != count:
                raise WrongAnswer("not every request of the stream was allocated")
    return seconds


def stream() -> Iterator[Figure]:
    """a stream of 50,000 one-node requests, committed"""
    lines = [json.dumps(request(f"j{i}", 16)).encode() + b"\n" for i in range(50_001)]
    # One request goes ahead, so that start-up does not flatter the comparison.
    parts = [lines[0]] + [b"".join(lines[i:i + 5000]) for i in range(1, 50_001, 5000)]
    runs = [time_tenths(loaded(flux_cluster()), parts) for _ in range(5)]
    first, last = (statistics.median(seconds[i] for seconds in runs) for i in (1, -1))
    yield within("last tenth of 50,000 requests / the first", last, first, 1.5)


def real_snapshot(nodes: int) -> str:
    return kube_cluster(nodes, f"--pods {30 * nodes} --full-pods")


def dumped(name: str) -> bytes:
    run(f"rm-state -s {name}/state dump")
    return OUTPUT.read_bytes()


def load_pods() -> Iterator[Figure]:
    """rm-load of 500 nodes and 15,000 pods, 150 MB"""
    snapshot = real_snapshot(500)
    ours, portable, theirs = medians(
        5, lambda: run(f"rm-load {fresh('vector')} {snapshot}"),
        lambda: run(f"rm-load {fresh('portable')} {snapshot}", under="env RM_PORTABLE=1"),
        lambda: run(f"jq .items|length {snapshot}", "15500"))
    if dumped("vector") != dumped("portable"):
        raise WrongAnswer("the portable scan gave another state")
    yield faster("jq '.items|length' / rm-load of 150 MB", ours, theirs, 25)
    yield Figure("the same load with RM_PORTABLE / without", portable / ours, "x")
    yield memory(megabytes(f"rm-load {fresh()} {snapshot}"), 100)


def reconcile() -> Iterator[Figure]:
    """rm-reconcile of 5,000 nodes and 150,000 pods, 1.5 GB, from a pipe"""
    whole, tenth = real_snapshot(5000), real_snapshot(500)
    large, small = medians(SLOW, lambda: run(f"rm-reconcile {fresh()}", pipe=whole),
                           lambda: run(f"rm-reconcile {fresh()}", pipe=tenth))
    yield within("rm-reconcile of 1.5 GB / of a tenth", large, small, 12)
    yield memory(megabytes(f"rm-reconcile {fresh()}", pipe=whole), 300)


def slim() -> Iterator[Figure]:
    """rm-slim of 500 nodes and 15,000 pods, 150 MB, and of a tenth of that"""
    whole, tenth = real_snapshot(500), real_snapshot(50)
    run(f"rm-slim {whole}", '"kind":"Pod"', 15_000)
    after, before = OUTPUT.stat().st_size, Path(whole).stat().st_size
    yield Figure("the slim snapshot's size / the whole one's", after / before, "x", "<= 0.1",
                 after <= before / 10, f"{after / 1e6:.1f} MB / {before / 1e6:.1f} MB")
    large, small = (megabytes("rm-slim", pipe=snapshot) for snapshot in (whole, tenth))
    yield Figure("peak memory for 150 MB / for a tenth", large / small, "x", "<= 1.2",
                 large <= small * 1.2, f"{large:.1f} MB / {small:.1f} MB")


def load_gzip() -> Iterator[Figure]:
    """rm-load of a gzipped snapshot with varied content, 180 MB unpacked"""
    packed = inputs.varied_snapshot(real_snapshot(500))
    ours, theirs = medians(SLOW, lambda: run(f"rm-load {fresh()} {packed}"),
                           lambda: run(f"gzip -t {packed}"))
    yield within("rm-load of a gzipped snapshot / gzip alone", ours, theirs, 1)


def load_yaml() -> Iterator[Figure]:
    """rm-load of 500 nodes and 15,000 pods as YAML"""
    snapshot = real_snapshot(500)
    text = inputs.as_yaml(snapshot)
    ours, bare, as_json = medians(SLOW, lambda: run(f"rm-load {fresh()} {text}"),
                                  lambda: run(f"{BIN.parent}/bench/events {text}", "events"),
                                  lambda: run(f"rm-load {fresh()} {snapshot}"))
    yield within("rm-load of YAML / libyaml's bare event loop", ours, bare, 1.3)
    yield Figure("the same / rm-load of it as JSON", ours / as_json, "x")


def adopt() -> Iterator[Figure]:
    """rm-reconcile of 150,000 pods that are each a Job of their own, all to be adopted"""
    jobs, services = inputs.owned_pods(5000, "Job"), inputs.owned_pods(5000, "ReplicaSet")
    ours, plain = medians(SLOW, lambda: run(f"rm-reconcile {fresh()}", '"adopted"', 150_000,
                                            pipe=jobs),
                          lambda: run(f"rm-reconcile {fresh()}", pipe=services))
    yield within("150,000 one-pod Jobs / as many pods of Deployments", ours, plain, 1.5)
    yield memory(megabytes(f"rm-reconcile {fresh()}", pipe=jobs), 200)


def gang() -> Iterator[Figure]:
    """a 64-pod gang with anti-affinity and zone spread, among 150,000 pods"""
    state = loaded(kube_cluster(5000, "--pods 150000"))
    trial = partial(run, f"rm-grpcheck {state} {inputs.scattered_gang()}", FITS)
    ours, floor = medians(QUICK, trial, true)
    yield within("rm-grpcheck of 64 scattered pods / true", ours, floor, 20)


def chart() -> Iterator[Figure]:
    """the upgrade of 100 workloads with a quota, rollouts and claims, among 150,000 pods"""
    state = loaded(kube_cluster(5000, "--pods 150000"))
    run(f"rm-load {state} {release.installed(5000)}")
    trial = partial(run, f"rm-grpcheck {state} --together {release.chart()}", FITS,
                    release.WORKLOADS)
    ours, floor = medians(QUICK, trial, true)
    yield within("rm-grpcheck of a chart of 100 workloads / true", ours, floor, 50)


def plan() -> Iterator[Figure]:
    """rm-plan on 5,000 nodes and 150,000 pods"""
    snapshot = real_snapshot(5000)
    state = loaded(snapshot, "planned")
    drain = partial(run, f"rm-plan {state} drain node0017", FITS)
    yield within("rm-plan drain of one node / true", *medians(QUICK, drain, true), 10)
    questions = {"lose --each node": ("lose --each kubernetes.io/hostname", 5000),
                 "lose --each zone": ("lose --each topology.kubernetes.io/zone", 3),
                 "shrink": ("shrink", 1)}
    load, *answers = medians(
        SLOW, lambda: run(f"rm-load {fresh()} {snapshot}"),
        *(partial(run, f"rm-plan {state} {words}", FITS, records)
          for words, records in questions.values()))
    for name, seconds in zip(questions, answers):
        yield within(f"rm-plan {name} / rm-load", seconds, load, 2)


def turnover(state: str) -> Callable[[], float]:
    """Times the end of the oldest job and a dispatch. A new job keeps the queue as long."""
    numbers = itertools.count()

    def trial() -> float:
        number = next(numbers)
        seconds = run(f"rm-cancel {state} j{number}", '"cancelled"')
        seconds += run(f"rm-dispatch {state}", ALLOCATED)
        run(f"rm-match {state} --enqueue {write(inputs.queued(f'late{number}'))}", '"group"')
        return seconds

    return trial


def queue() -> Iterator[Figure]:
    """submission, checks and dispatch on 19 full nodes, with 10,000 jobs pending"""
    none, short, long = (inputs.small_site(pending) for pending in (0, 100, 10_000))
    probe = write(inputs.queued("probe"))
    submissions = (partial(undone, state, f"--enqueue {probe}", '"id"') for state in (long, none))
    deep, shallow = medians(QUICK, *submissions)
    yield within("a submission with 10,000 pending / with none", deep, shallow, 1.5)
    checks = (partial(run, f"rm-grpcheck {state} {probe}", '"busy"', code=1)
              for state in (long, none))
    deep, shallow = medians(QUICK, *checks)
    yield within("a check with 10,000 pending / with none", deep, shallow, 1.5)
    deep, shallow = medians(QUICK, turnover(long), turnover(short))
    yield within("cancel and dispatch with 10,000 pending / with 100", deep, shallow, 3)


def overrun() -> Iterator[Figure]:
    """a dispatch under conservative, an hour after the first jobs should have ended"""
    def trial(state: str) -> float:
        shutil.copy(state.split()[1], Path(fresh().split()[1]))
        seconds = run(f"rm-dispatch -s fresh/state --now {backlog.START + 3600}")
        if '"reserved"' not in OUTPUT.read_text():
            raise WrongAnswer("the overrun moved no reservation")
        return seconds

    states = (backlog.flux_state(nodes, nodes // 4, "conservative", 16) for nodes in (4000, 400))
    large, small = medians(9, *(partial(trial, state) for state in states))
    yield within("4,000 nodes and 1,000 reservations / a tenth of both", large, small, 20)


def deep() -> Iterator[Figure]:
    """a check on 4,096 full nodes, behind 5,000 waiting jobs and behind 2,000"""
    probe, script = write(backlog.jobspec("probe", backlog.PROBE)), backlog.slurm_probe()
    scenes: dict[str, Callable[[int], str]] = {
        "Flux, easy": lambda jobs: f"{backlog.flux_state(4096, jobs, 'easy')} {probe}",
        "Flux, conservative":
            lambda jobs: f"{backlog.flux_state(4096, jobs, 'conservative')} {probe}",
        "the same after early ends":
            lambda jobs: f"{backlog.after_early_ends(4096, jobs, 'conservative')} {probe}",
        "the same behind jobs with no limit":
            lambda jobs: f"{backlog.behind_no_limits(4096, jobs)} {probe}",
        "Slurm's listings":
            lambda jobs: f"{inputs.NOW} --cluster {backlog.slurm_listings(4096, jobs)} {script}",
    }
    for name, scene in scenes.items():
        long, short = medians(SLOW, *(partial(run, f"rm-grpcheck {scene(jobs)}", '"start"', code=1)
                                      for jobs in (5000, 2000)))
        yield within(f"{name}: behind 5,000 jobs / 2,000", long, short, 5)


def reserve() -> Iterator[Figure]:
    """a reservation on 16,384 full nodes"""
    empty, full = loaded(flux_cluster(), "empty"), loaded(flux_cluster(), "full")
    jobs = write_all(jobspec(f"j{i}", 3600 + i * 7919 % 16384) for i in range(16384))
    run(f"rm-match {full} {jobs}", ALLOCATED, 16384)
    probe = write(jobspec("probe"))
    booking, taking = medians(QUICK, lambda: undone(full, f"--reserve {probe}", '"reserved"'),
                              lambda: undone(empty, probe, ALLOCATED))
    yield within("a reservation when full / an allocation when empty", booking, taking, 10)


def manager() -> Iterator[Figure]:
    """admitting a manager while 1,000 others run"""
    def boss(group: str, number: int) -> Json:
        child = {"roles": [{"count": 1 + number % 4, "resources": {"cpu": 1 + number % 16}}]}
        return request(group, 1, user=f"u{number % 200}", children=child)

    config = write({"limits": {"user_running": 10}})
    state = loaded(f"--config {config} {kube_cluster(500)}")
    run(f"rm-match {state} {write_all(boss(f'm{i}', i) for i in range(1000))}", ALLOCATED, 1000)
    probes = write(boss("probe", 7)), write(request("probe", 1, user="u7"))
    managing, plain = medians(QUICK, *(partial(undone, state, one, ALLOCATED) for one in probes))
    yield within("a manager beside 1,000 others / a plain request", managing, plain, 5)


def plain() -> Iterator[Figure]:
    """50,000 plain requests, on a state whose managers have all ended and on one that had none"""
    jobs = write_all(request(f"j{i}", 16) for i in range(50_000))
    child = {"roles": [{"resources": {"cpu": 1}}]}
    bosses = write_all(request(f"m{i}", 1, user="ana", children=child) for i in range(1000))

    def trial(had_families: bool) -> float:
        state = loaded(flux_cluster())
        if had_families:
            run(f"rm-match {state} {bosses}", ALLOCATED, 1000)
            run(f"rm-cancel {state} --user ana", '"cancelled"', 1000)
        return run(f"rm-match {state} {jobs}", ALLOCATED, 50_000)

    after, never = medians(9, partial(trial, True), partial(trial, False))
    yield within("plain requests after 1,000 managers / with none ever", after, never, 1.2)


def family_life(children: int) -> Callable[[], list[float]]:
    parent = write(request("boss", 1, children={"roles": [{"resources": {"cpu": 1}}]}))
    jobs = write_all(request(f"c{i}", 1, parent="boss") for i in range(children))

    def live() -> list[float]:
        state = loaded(kube_cluster(10))
        run(f"rm-match {state} {parent}", ALLOCATED)
        return [run(f"rm-match {state} --enqueue {jobs}", '"parent":"boss"', children),
                run(f"rm-list {state} --tree", '"group"', children + 1),
                run(f"rm-cancel {state} boss", '"event":"cancelled"', children + 1)]

    return live


def family() -> Iterator[Figure]:
    """a family of 100,000 children, enqueued, listed and cancelled"""
    lives = family_life(100_000), family_life(10_000)
    rounds = [[live() for live in lives] for _ in range(5)]
    for step, what in enumerate(("enqueueing", "listing", "cancelling")):
        large, small = (statistics.median(turn[size][step] for turn in rounds) for size in (0, 1))
        yield within(f"{what} 100,000 children / 10,000", large, small, 12)


def time_each(cluster: str, options: str, count: int) -> float:
    """The seconds for one of `count` requests: read, placed, committed and printed."""
    [seconds] = medians(5, lambda: run(f"rm-match {loaded(cluster)} {options}", ALLOCATED, count))
    return seconds / count


def pods() -> Iterator[Figure]:
    """50,000 small Pods on 5,000 nodes, against kube-scheduler"""
    cluster = kube_cluster(5000, "--cores 32 --memory 128Gi")
    ours = time_each(cluster, f"--match-policy spread {inputs.small_pods(50_000)}", 50_000)
    yield Figure("one of 50,000 Pods, policy spread", ours * 1e6, "us")
    for theirs in peer("KUBE_BIN", "time_kube.py", "--nodes 5000 --pods 5000"):
        seconds = theirs["algorithm_ms_per_pod"] / 1000
        yield faster("kube-scheduler's algorithm / rm-match", ours, seconds, 500)


@cache
def fluxion() -> list[Json]:
    return peer("RESOURCE_QUERY", "time_flux.py",
                "--nodes 16384 --policy first,firstnodex --load-limit 600")


def fluxion_best(phase: str, key: str) -> list[float]:
    """Of its fastest policy; empty if it is not there."""
    timed = (record for record in fluxion() if record["phase"] == phase and key in record)
    return sorted(record[key] for record in timed)[:1]


def jobspecs() -> Iterator[Figure]:
    """16,000 one-node jobspecs on 16,384 nodes, against Fluxion"""
    jobs = write_all(jobspec(f"j{i}") for i in range(16_000))
    ours = time_each(flux_cluster(), f"--match-policy lonodex {jobs}", 16_000)
    yield Figure("one of 16,000 jobspecs, policy lonodex", ours * 1e6, "us")
    for milliseconds in fluxion_best("allocate_empty", "wall_ms"):
        yield faster("Fluxion's fastest policy / rm-match", ours, milliseconds / 1000, 500)


def load_nodes() -> Iterator[Figure]:
    """loading 16,384 nodes of 64 cores and 8 GPUs, against Fluxion"""
    cluster = flux_cluster()
    [ours] = medians(9, lambda: run(f"rm-load {fresh()} {cluster}"))
    yield Figure("rm-load of 16,384 nodes", ours * 1e3, "ms")
    yield memory(megabytes(f"rm-load {fresh()} {cluster}"), 100)
    for seconds in fluxion_best("load", "wall_s"):
        yield faster("Fluxion's load / rm-load", ours, seconds, 100)


def simulate() -> Iterator[Figure]:
    """rm-sim of a million jobs on 5,000 nodes under easy, at a load of 0.9"""
    cluster = kube_cluster(5000)

    def command(jobs: int, rate: float = 11.4) -> str:
        workload = generated(f"jobs {jobs} --cores 8,16,32,64 --rate {rate}")
        return f"rm-sim --cluster {cluster} --queue-policy easy {workload}"

    direct = generated("jobs 50000")
    large, small, matching = medians(
        SLOW,
        lambda: run(command(1_000_000), '"completed":1000000'),
        lambda: run(command(100_000), '"completed":100000'),
        lambda: run(f"rm-match {loaded(cluster)} {direct}", ALLOCATED, 50_000),
    )
    yield within("rm-sim of 1,000,000 jobs / of 100,000", large, small, 12)
    yield within("a simulated job / one of 50,000 in rm-match", large / 1e6, matching / 50_000, 2)
    yield memory(megabytes(command(1_000_000)), 1000)
    # On so many nodes a load of 0.9 keeps no job waiting, so backfill gets a figure of its own.
    [crowded] = medians(SLOW, lambda: run(command(100_000, 14), '"completed":100000'))
    yield Figure("a simulated job at a load of 1.1, with backfill", crowded * 10, "us")


def wide() -> Iterator[Figure]:
    """rm-sim of 9,000 wide jobs on 5,040 nodes, beside a script that only counts"""
    textbook = f"python3 {Path(__file__).resolve().parents[1]}/lab/textbook.py"
    run(f"{textbook} jobs 1 80640 swf wide")
    trace = OUTPUT.rename("wide.swf")
    counting = partial(run, f"{textbook} waits 1 80640 wide")
    counting()
    longest = max(int(line.split()[1]) for line in OUTPUT.read_text().splitlines())
    for name, form in ("Kubernetes", "kube"), ("Flux", "r"):
        cluster = generated(f"cluster --nodes 5040 --cores 16 --format {form}")
        command = f"rm-sim --cluster {cluster} --queue-policy easy --summary {trace}"
        ours, script = medians(SLOW, partial(run, command, f'"max":{longest}}}'), counting)
        yield within(f"wide jobs on {name} / textbook EASY in Python", ours, script, 4)


ROWS: dict[str, Callable[[], Iterator[Figure]]] = {
    row.__name__.replace("_", "-"): row
    for row in (check, stream, load_pods, load_gzip, load_yaml, reconcile, slim, adopt, gang, chart,
                plan, queue, overrun, deep, reserve, manager, plain, family, pods, jobspecs,
                load_nodes, simulate, wide)
}
