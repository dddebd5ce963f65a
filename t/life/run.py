#!/usr/bin/env python3
"""Drives the commands through the seeded lives of model clusters, and checks the three promises.

No node is overbooked, nothing that runs is purged, and in the end the state is what one snapshot
gives. A failure prints its seed and the steps that led to it.

usage: t/life/run.py FIRST_SEED SEEDS
"""
import json
import random
import subprocess
import sys
import tempfile

from cluster import T0, Cluster, Pod, Workload

GRACE = 300
PAGE = 500
STEPS = 60
NAMESPACES = ["ml", "ml-dev", "shop"]


def as_list(objects):
    return {"apiVersion": "v1", "items": objects, "kind": "List"}


def namespace_of(found):
    return found["metadata"].get("namespace")


def first_workload(group):
    ref = group["workloads"][0]
    return ref["kind"], f"{ref['namespace']}/{ref['name']}"


def stands_for(request):
    """Pods go by uid, since a dead pod's name may pass to a stranger."""
    if first_workload(request)[0] != "Pod":
        return {first_workload(request)}
    pods = {("Pod", ref.get("uid")) for ref in request["workloads"]}
    return pods | {("gang", request.get("gang"))}


class Life:

    def __init__(self, seed, folder):
        self.random = random.Random(seed)
        self.cluster = Cluster(self.random.randint(2, 4), has_system=self.random.random() < 0.5)
        self.state = f"{folder}/state"
        self.story = []
        self.taken = []  # (time, objects) of snapshots that were made, whether or not they came
        self.in_flight = []  # Bindings that were printed
        self.newest_applied = 0
        self.never_shown = set()  # the kind and key of what was asked for since a snapshot had it

    def command(self, name, *flags, given=None, allowed=(0, ), now=None, state=None):
        words = [
            name, "--state", state or self.state, "--now",
            str(now or self.cluster.now), *flags
        ]
        done = subprocess.run(words, input=json.dumps(given) if given else "", capture_output=True,
                              text=True)
        if given:
            said = f"{done.stdout}{done.stderr}".rstrip()
            self.story.append(f"    {name} {' '.join(flags)}: exit {done.returncode}\n{said}")
        assert done.returncode in allowed, f"{name} exited with {done.returncode}: {done.stderr}"
        return [json.loads(line) for line in done.stdout.splitlines()]

    def free(self, state=None):
        return {
            node["node"]: node["free"]["cpu"]
            for node in self.command("rm-list", "nodes", state=state)
        }

    def check_room(self):
        for node, free in self.free().items():
            real = self.cluster.free(node)
            assert free <= real, f"{node} has {real} free, not {free}"

    def apply(self, name, given, *flags, **settings):
        running = {ref for pod in self.cluster.pods.values() if pod.runs for ref in pod.refs()}
        dump = self.command("rm-state", "dump") if running else []
        requests = {line["group"]["id"]: line["group"]["request"]
                    for line in dump if "group" in line}
        for event in self.command(name, *flags, given=given, **settings):
            if event["event"] == "purged" and running:
                assert not running & stands_for(requests[event["id"]]), f"it runs: {event}"
        self.check_room()

    def pick(self, items):
        items = list(items)
        choice = self.random.choice(items) if items else None
        self.story[-1] += f" {getattr(choice, 'key', choice if isinstance(choice, str) else '')}"
        return choice

    def pick_workload(self, *kinds):
        return self.pick(w for w in self.cluster.workloads.values()
                         if not w.finished and (not kinds or w.kind in kinds))

    # What users and the cluster do.

    def create(self):
        """Few names, so that they are used again, for other sizes and other kinds."""
        choose = self.random.choice
        kind = choose(["Job", "Job", "StatefulSet", "ReplicaSet", None])
        workload = Workload(choose(NAMESPACES), choose("abc"), kind,
                            f"w{self.cluster.next_serial()}", size=choose([1, 2, 3, 4]),
                            cpu=choose([1, 2, 4]), gang=not kind
                            or (kind == "Job" and choose([True, False])))
        self.story[-1] += f" {workload}"
        if workload.key in self.cluster.workloads:
            self.cluster.delete(self.cluster.workloads[workload.key])
        if kind and choose([True, False]):
            flags = choose([[], [], ["--enqueue"]])
            self.command("rm-match", *flags, given=workload.manifest(), allowed=(0, 1))
            self.never_shown.add((kind, workload.key))
        if self.random.random() < 0.9:
            self.cluster.create(workload)

    def scale(self):
        if workload := self.pick_workload("Job", "StatefulSet", "ReplicaSet"):
            workload.size = self.random.randint(0, 4)
            self.story[-1] += f" to {workload.size}"

    def suspend_or_resume(self):
        if workload := self.pick_workload("Job"):
            workload.suspended = not workload.suspended

    def finish(self):
        if workload := self.pick_workload("Job", None):
            self.cluster.finish(workload)

    def delete(self):
        if workload := self.pick(self.cluster.workloads.values()):
            self.cluster.delete(workload)

    def control(self):
        for workload in self.cluster.workloads.values():
            self.cluster.control(workload, self.random.choice([1, 4, 4]))

    def evict(self):
        if pod := self.pick(self.cluster.pods.values()):
            self.cluster.remove_pods([pod])

    def lose_or_regain_node(self):
        node = self.pick(f"n{number}" for number in range(1, 5))
        if node in self.cluster.nodes:
            self.cluster.lose_node(node)
        else:
            self.cluster.nodes[node] = self.cluster.next_serial()

    def heartbeat(self):
        self.cluster.nodes["n0"] = self.cluster.next_serial()

    # Binding.

    def print_bindings(self):
        pods = self.cluster.list_pods()
        if self.random.random() < 0.3:
            pods = [pod for pod in pods if not pod["spec"]["nodeName"]]
        self.command("rm-dispatch")
        self.in_flight = self.command("rm-match", "-o", "bindings", allowed=(0, 1, 4),
                                      given=as_list(pods + self.cluster.list_workloads()))

    def bind(self, lost=0.0):
        self.print_bindings()
        for binding in self.in_flight:
            pod = self.cluster.pods[f"{namespace_of(binding)}/{binding['metadata']['name']}"]
            node = binding["target"]["name"]
            if node in self.cluster.nodes and self.random.random() >= lost:
                pod.node = node
                assert self.cluster.free(node) >= 0, f"{node} is overbooked by {pod.key}"
        self.check_room()

    def bind_and_lose_some(self):
        self.bind(lost=0.5)

    # Snapshots.

    def take_snapshot(self):
        self.taken.append((self.cluster.now, self.cluster.list_all()))
        return self.taken[-1][1]

    def reconcile_whole(self, *flags):
        self.apply("rm-reconcile", as_list(self.take_snapshot()), "--whole", "--allow-empty",
                   *flags, allowed=(0, 1))
        self.newest_applied = self.cluster.nodes["n0"]
        self.never_shown -= {(w.kind, w.key) for w in self.cluster.workloads.values()}

    def reconcile_at_a_rate(self):
        self.reconcile_whole("--max-purge", "1")

    def through_a_pipe(self, objects):
        self.apply(self.pick(["rm-reconcile", "rm-reconcile", "rm-load"]), as_list(objects),
                   allowed=(0, 2))

    def list_all(self):
        self.through_a_pipe(self.take_snapshot())

    def list_one_page(self):
        """Pods that finished long ago fill the page up to where it is cut."""
        pods = self.cluster.list_pods()
        pods = pods[:self.random.randint(0, len(pods))]
        old = Workload("archive", "old", "Job", "old", 1, 0, False)
        filling = [
            Pod(old, f"old-{1000 + i}", f"o{i}", T0, "n0", T0).listed()
            for i in range(PAGE - len(pods))
        ]
        self.through_a_pipe(self.cluster.list_nodes() + filling + pods +
                            self.cluster.list_workloads())

    def list_no_workloads(self):
        self.through_a_pipe(self.cluster.list_nodes() + self.cluster.list_pods())

    def list_one_namespace(self):
        namespace = self.pick(NAMESPACES)
        self.through_a_pipe([
            found for found in self.cluster.list_all() if namespace_of(found) in (None, namespace)
        ])

    def load_one_object(self):
        self.apply("rm-load", self.pick(self.cluster.list_all()))

    def come_late(self):
        time, objects = self.pick(self.taken[-3:])
        self.story[-1] += f" from {time - T0}"
        if self.random.random() < 0.5:
            self.apply("rm-reconcile", as_list(objects), "--as-of", str(time), "--whole",
                       "--allow-empty")
        else:
            self.apply("rm-load", as_list(objects), now=time)

    def come_again_undated(self):
        """As a copy or a pipe gives it. Only its nodes can show that it is old."""
        old = [
            objects for _, objects in self.taken
            if int(objects[0]["metadata"]["resourceVersion"]) < self.newest_applied
        ]
        if objects := self.pick(old):
            self.through_a_pipe(objects)

    def settle(self):
        """What finds no node is given up, so that nothing is left to hold room for."""
        for _ in range(2):
            for workload in self.cluster.workloads.values():
                self.cluster.control(workload, workload.size)
            self.step(self.reconcile_whole)
            self.step(self.bind)
        for workload in self.cluster.workloads.values():
            workload.size = sum(pod.runs for pod in self.cluster.pods_of(workload))
            self.cluster.control(workload, 0)
        self.step(self.reconcile_whole)
        self.cluster.now += GRACE
        self.step(self.reconcile_whole)

    def groups(self, state):
        """Their names, but for those that are queued and not yet applied."""
        return {
            group["group"].split(":")[0]
            for group in self.command("rm-list", state=state)
            if group["status"] != "pending" or first_workload(group) not in self.never_shown
        }

    def check_against_fresh_state(self):
        fresh = self.state + ".fresh"
        self.command("rm-reconcile", "--allow-empty", given=as_list(self.cluster.list_all()),
                     state=fresh)
        real = {node: self.cluster.free(node) for node in self.cluster.nodes}
        assert self.free() == self.free(fresh) == real, f"free: {self.free()}, not {real}"
        groups, adopted = self.groups(self.state), self.groups(fresh)
        assert adopted <= groups, f"lost: {adopted - groups}"
        # No snapshot makes a group of a service, or of a workload with no pods.
        alive = {w.key for w in self.cluster.workloads.values() if w.kind and not w.finished}
        alive |= {pod.key for pod in self.cluster.pods.values() if pod.runs}
        assert groups <= adopted | alive, f"left behind: {groups - adopted - alive}"
        self.command("rm-state", "check")

    def step(self, action):
        self.cluster.now += self.random.choice([1, 5, 60, 60, 200])
        self.story.append(f"{self.cluster.now - T0:5} {action.__name__}")
        action()

    def live(self):
        weights = {
            self.create: 8, self.scale: 3, self.suspend_or_resume: 2, self.finish: 2,
            self.delete: 2, self.control: 10, self.evict: 3, self.lose_or_regain_node: 1,
            self.heartbeat: 2, self.bind: 7, self.bind_and_lose_some: 3, self.take_snapshot: 2,
            self.reconcile_whole: 3, self.reconcile_at_a_rate: 1, self.list_all: 2,
            self.list_one_page: 2, self.list_no_workloads: 1, self.list_one_namespace: 2,
            self.load_one_object: 1, self.come_late: 3, self.come_again_undated: 1,
        }
        self.step(self.reconcile_whole)
        for action in self.random.choices(list(weights), list(weights.values()), k=STEPS):
            self.step(action)
        self.settle()
        self.check_against_fresh_state()


def main():
    first, count = int(sys.argv[1]), int(sys.argv[2])
    failed = []
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as folder:
            life = Life(seed, folder)
            try:
                life.live()
            except AssertionError as fault:
                if not failed:
                    print("\n".join(life.story))
                print(f"seed {seed}: {fault}")
                failed.append(seed)
    print(f"{count - len(failed)} of {count} lives kept every promise")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
