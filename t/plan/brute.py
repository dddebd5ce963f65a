"""rm-plan against brute force, on small seeded clusters.

usage: brute.py lose|room|shrink FIRST_SEED COUNT

Prints how often each outcome came up, so that a caller can see that all of them did.
"""
import itertools
import json
import random
import subprocess
import sys
from collections import Counter, namedtuple

Node = namedtuple("Node", "name cpu memory zone")
App = namedtuple("App", "name cpu memory zone apart")
Pod = namedtuple("Pod", "name app node")


def has_room(node, app, pods):
    there = [pod.app for pod in pods if pod.node == node.name]
    return (app.zone in (None, node.zone) and not (app.apart and app in there)
            and app.cpu + sum(other.cpu for other in there) <= node.cpu
            and app.memory + sum(other.memory for other in there) <= node.memory)


def can_place(apps, nodes, pods):
    return not apps or any(
        has_room(node, apps[0], pods)
        and can_place(apps[1:], nodes, [*pods, Pod("", apps[0], node.name)]) for node in nodes)


def some_app(rng, name, largest):
    return App(name, rng.randint(1, largest), rng.randint(1, 3),
               rng.choice([None, None, None, None, "a"]), rng.random() < 0.2)


def some_cluster(rng):
    nodes = [Node(f"n{number}", rng.choice([6, 8]), 10, rng.choice("ab"))
             for number in range(rng.randint(3, 4))]
    apps = [some_app(rng, f"app{number}", 4) for number in range(5)]
    pods = []
    for number in range(rng.randint(6, 10)):
        app, node = rng.choice(apps), rng.choice(nodes)
        if has_room(node, app, pods):
            pods.append(Pod(f"{app.name}-{number}", app, node.name))
    return nodes, pods


def template(app):
    asks = {"cpu": app.cpu, "memory": f"{app.memory}Gi"}
    spec = {"containers": [{"name": "main", "resources": {"requests": asks}}]}
    if app.zone:
        spec["nodeSelector"] = {"zone": app.zone}
    if app.apart:
        term = {"topologyKey": "kubernetes.io/hostname",
                "labelSelector": {"matchLabels": {"app": app.name}}}
        spec["affinity"] = {
            "podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}
    return {"metadata": {"labels": {"app": app.name}}, "spec": spec}


def plan(nodes, pods, *words, request=None):
    items = [{"apiVersion": "v1", "kind": "Node",
              "metadata": {"name": node.name,
                           "labels": {"zone": node.zone, "kubernetes.io/hostname": node.name}},
              "status": {"allocatable": {"cpu": node.cpu, "memory": f"{node.memory}Gi"}}}
             for node in nodes]
    for pod in pods:
        item = {"apiVersion": "v1", "kind": "Pod", **template(pod.app)}
        owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": pod.app.name}
        item["metadata"] |= {"name": pod.name, "ownerReferences": [owner]}
        item["spec"]["nodeName"] = pod.node
        items.append(item)
    with open("cluster.json", "w") as file:
        json.dump({"apiVersion": "v1", "kind": "List", "items": items}, file)
    done = subprocess.run(["rm-plan", "--cluster", "cluster.json", "--whole", *words],
                          input=json.dumps(request), capture_output=True, text=True)
    assert done.returncode in (0, 1) and not done.stderr, done
    return [json.loads(line) for line in done.stdout.splitlines()]


def replayed(moves, nodes, pods):
    """The pods after the moves, each of which must have room among `nodes` in its turn."""
    moved = {move["pod"] for move in moves}
    after = [pod for pod in pods if f"default/{pod.name}" not in moved]
    assert len(moved) == len(moves)
    for move in moves:
        [pod] = [pod for pod in pods if f"default/{pod.name}" == move["pod"]]
        [node] = [node for node in nodes if node.name == move["to"]]
        assert move["from"] == pod.node != node.name and has_room(node, pod.app, after), move
        after.append(pod._replace(node=node.name))
    return after


def lose(rng):
    nodes, pods = some_cluster(rng)
    for label in ("kubernetes.io/hostname", "zone"):
        for record in plan(nodes, pods, "lose", "--each", label):
            rest = [node for node in nodes if node.name not in record["nodes"]]
            gone = [pod for pod in pods if pod.node in record["nodes"]]
            survives = can_place([pod.app for pod in gone], rest, pods)
            assert record["status"] == ("fits" if survives else "busy"), record
            replayed(record["moves"], rest, pods)
            assert len(record["moves"]) + len(record["stranded"]) == len(gone), record
            assert survives != bool(record["stranded"]), record
            yield "tight" if record.get("tight") else record["status"]


def fewest_moves(wanted, nodes, pods):
    if sum(app.cpu for app in wanted + [pod.app for pod in pods]) > sum(n.cpu for n in nodes):
        return None
    for count in range(1, len(pods) + 1):
        for moved in itertools.combinations(pods, count):
            staying = [pod for pod in pods if pod not in moved]
            if can_place(wanted + [pod.app for pod in moved], nodes, staying):
                return count
    return None


def fewest_nodes(wanted, like, nodes, pods):
    for count in range(1, len(wanted) + 1):
        more = [like._replace(name=f"new{number}") for number in range(count)]
        if can_place(wanted, nodes + more, pods):
            return count
    return None


def room(rng):
    nodes, pods = some_cluster(rng)
    app = some_app(rng, "new", 5)._replace(cpu=rng.randint(3, 7))
    wanted = [app] * rng.randint(1, 3)
    [record] = plan(nodes, pods, "room", request={
        "apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "new"},
        "spec": {"parallelism": len(wanted), "template": template(app)}})
    assert (record["status"] == "fits") == can_place(wanted, nodes, pods), record
    if record["status"] == "fits":
        return
    options = record["options"]
    moves = next((option["moves"] for option in options if option["action"] == "move"), [])
    assert (len(moves) or None) == fewest_moves(wanted, nodes, pods), record
    assert not moves or can_place(wanted, nodes, replayed(moves, nodes, pods)), record
    least, given = {}, {}
    for node in nodes:
        if count := fewest_nodes(wanted, node, nodes, pods):
            least[node.cpu] = min(count, least.get(node.cpu, count))
    for option in options:
        if option["action"] == "add":
            [like] = [node for node in nodes if node.name == option["like"]]
            assert fewest_nodes(wanted, like, nodes, pods) == option["count"], record
            given[like.cpu] = option["count"]
    assert given == least, record
    yield f"moves={min(len(moves), 2)}"


def shrink(rng):
    nodes, pods = some_cluster(rng)
    [record] = plan(nodes, pods, "shrink")
    rest = [node for node in nodes if node.name not in record["nodes"]]
    after = replayed(record["moves"], rest, pods)
    assert not any(pod.node in record["nodes"] for pod in after), record
    assert record["freed"].get("cpu", 0) == sum(n.cpu for n in nodes if n not in rest), record
    yield f"nodes={min(len(record['nodes']), 2)}"


if __name__ == "__main__":
    check = {"lose": lose, "room": room, "shrink": shrink}[sys.argv[1]]
    outcomes = Counter()
    for seed in range(int(sys.argv[2]), int(sys.argv[2]) + int(sys.argv[3])):
        try:
            outcomes.update(check(random.Random(seed)))
        except AssertionError as fault:
            sys.exit(f"seed {seed}: {fault}")
    print(*(f"{outcome}:{count}" for outcome, count in sorted(outcomes.items())))
