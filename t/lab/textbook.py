"""Textbook EASY backfilling, which only counts processors.

    textbook.py jobs SEED PROCESSORS swf|jobspec    a random trace
    textbook.py waits SEED PROCESSORS               "job-N WAIT" for each job of that trace

With `wide` after these, the trace has the shape of a large machine's: a month of 9,000 jobs, of
which a quarter take over 1,000 processors, and one in a hundred 65,000 or more.
"""
import collections
import heapq
import json
import random
import sys

Job = collections.namedtuple("Job", "number submit size runtime limit")


def trace(seed, processors):
    """Coarse times make ends and arrivals coincide. Most jobs end early."""
    dice = random.Random(seed)
    submit = 0
    for number in range(1, 251):
        submit += 10 * dice.randrange(8)
        size = dice.randint(1, max(processors // dice.choice([1, 2, 4, 8, 16]), 1))
        limit = 10 * dice.randint(1, 40)
        runtime = dice.choice([limit, 10 * dice.randint(1, limit // 10), dice.randint(1, limit)])
        yield Job(number, submit, size, runtime, limit)


def wide_trace(seed, processors):
    """Jobs come in bursts, and ask for several times the time that they take."""
    dice = random.Random(seed)
    submit = 0
    for number in range(1, 9001):
        submit += round(dice.expovariate(1 / dice.choice([10, 10, 100, 1200])))
        [least] = dice.choices([4 ** power for power in range(9)], [25, 4, 12, 15, 16, 16, 9, 2, 1])
        size = min(least * dice.choice([1, 1, 2, 3]), processors)
        limit = dice.choice([1800, 1800, 7200, 21600, 86400, 86400]) // (4 if size > 16000 else 1)
        yield Job(number, submit, size, max(round(limit * dice.random() ** 4), 1), limit)


def waits(jobs, free):
    running, queue, waited = [], [], {}

    def start(job):
        nonlocal free
        free -= job.size
        queue.remove(job)
        waited[job.number] = now - job.submit
        heapq.heappush(running, (now + job.runtime, now + job.limit, job.size))

    def free_at(time):
        return free + sum(size for _, limit, size in running if limit <= time)

    while jobs or running:
        now = min([job.submit for job in jobs[:1]] + [end for end, _, _ in running[:1]])
        while running and running[0][0] == now:
            free += heapq.heappop(running)[2]
        while jobs and jobs[0].submit == now:
            queue.append(jobs.pop(0))
        while queue and queue[0].size <= free:
            start(queue[0])
        if not queue:
            continue
        head = queue[0]
        shadow = min(limit for _, limit, _ in running if free_at(limit) >= head.size)
        for job in queue[1:]:
            spare = free_at(shadow) - head.size
            if job.size <= free and (now + job.limit <= shadow or job.size <= spare):
                start(job)
    return waited


def swf(job):
    return (f"{job.number} {job.submit} -1 {job.runtime} {job.size} -1 -1 {job.size} {job.limit}"
            " -1 1" + " -1" * 7)


def jobspec(job):
    return json.dumps({
        "version": 1,
        "resources": [{"type": "slot", "count": job.size, "label": "task",
                       "with": [{"type": "core", "count": 1}]}],
        "tasks": [{"command": ["true"], "slot": "task", "count": {"per_slot": 1}}],
        "attributes": {"system": {"duration": job.limit},
                       "user": {"group": f"job-{job.number}", "submit": job.submit,
                                "runtime": job.runtime}}})


def main(what, seed, processors, *more):
    jobs = list((wide_trace if "wide" in more else trace)(int(seed), int(processors)))
    if what == "jobs":
        print("\n".join(map({"swf": swf, "jobspec": jobspec}[more[0]], jobs)))
    else:
        for number, wait in waits(jobs, int(processors)).items():
            print(f"job-{number} {wait}")


main(*sys.argv[1:])
