"""The inputs of the benchmark. Each function makes a file in the working folder, and names it."""

import gzip
import itertools
import json
import random
import shutil
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from timing import OUTPUT, Json, run

NOW = "--now 2026-01-01T01:00:00Z"
ALLOCATED = '"status":"allocated"'
serial = itertools.count()


def write(*documents: Json) -> str:
    return write_all(documents)


def write_all(documents: Iterable[Json]) -> str:
    name = f"input-{next(serial)}"
    with open(name, "w", encoding="utf-8") as file:
        file.writelines(json.dumps(document) + "\n" for document in documents)
    return name


@cache
def generated(arguments: str) -> str:
    run(f"rm-gen {arguments}")
    return str(OUTPUT.rename(f"input-{next(serial)}"))


def fresh(name: str = "fresh") -> str:
    """The options for a state that does not exist yet."""
    shutil.rmtree(name, ignore_errors=True)
    Path(name).mkdir()
    return f"-s {name}/state {NOW}"


def loaded(cluster: str, name: str = "fresh") -> str:
    state = fresh(name)
    run(f"rm-load {state} {cluster}")
    return state


def flux_cluster() -> str:
    return generated("cluster --nodes 16384 --gpus 8 --zones 1 --format r")


def kube_cluster(nodes: int, more: str = "") -> str:
    return generated(f"cluster --nodes {nodes} {more}")


def request(group: str, cores: int, **more: object) -> Json:
    return {"group": group, "roles": [{"count": 1, "resources": {"cpu": cores}}], **more}


def jobspec(group: str, duration: int = 3600) -> Json:
    """What `flux submit -N1` makes."""
    slot = {"type": "slot", "count": 1, "label": "task", "with": [{"type": "core", "count": 1}]}
    return {
        "version": 1,
        "resources": [{"type": "node", "count": 1, "exclusive": True, "with": [slot]}],
        "tasks": [{"command": ["true"], "slot": "task", "count": {"per_slot": 1}}],
        "attributes": {"system": {"duration": duration}, "user": {"group": group}},
    }


def pod_spec(cpu: str, **more: object) -> Json:
    resources = {"requests": {"cpu": cpu, "memory": "128Mi"}}
    return {"containers": [{"name": "main", "image": "main:1", "resources": resources}], **more}


def small_pods(count: int) -> str:
    return write_all(
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": f"p{i}"}, "spec": pod_spec("100m")}
        for i in range(count)
    )


def owned_pods(nodes: int, kind: str) -> str:
    """Thirty pods a node. A Job has one pod, and a ReplicaSet a hundred."""
    def node(number: int) -> Json:
        allocatable = {"cpu": "64", "memory": "256Gi", "pods": "110"}
        return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": f"n{number}"},
                "status": {"allocatable": allocatable}}

    def pod(number: int) -> Json:
        job, uid = f"job-{number}", f"{number:08x}-0000-4000-8000-000000000000"
        labels = {f"{prefix}{key}": value for prefix in ("", "batch.kubernetes.io/")
                  for key, value in (("job-name", job), ("controller-uid", uid))}
        owner = {"apiVersion": "batch/v1", "kind": "Job", "name": job, "uid": uid,
                 "controller": True}
        if kind == "ReplicaSet":
            labels = {"app": f"app-{number // 100}", "pod-template-hash": "5d4f8b9c7"}
            owner |= {"apiVersion": "apps/v1", "kind": kind, "name": "-".join(labels.values()),
                      "uid": f"{number // 100:08x}{uid[8:]}"}
        return {"apiVersion": "v1", "kind": "Pod",
                "metadata": {"name": f"{job}-x", "namespace": "batch", "uid": uid[:-1] + "1",
                             "labels": labels, "ownerReferences": [owner]},
                "spec": pod_spec("1", nodeName=f"n{number % nodes}"),
                "status": {"phase": "Running"}}

    items = [*map(node, range(nodes)), *map(pod, range(30 * nodes))]
    return write({"apiVersion": "v1", "kind": "List", "items": items})


def varied_snapshot(snapshot: str) -> str:
    """Gzipped. Each workload has its own settings, and each pod its own ids, as in a real cluster.

    A generated snapshot repeats itself so much that it unpacks faster than any real one.
    """
    chance = random.Random(1)
    words = [chance.randbytes(chance.randint(2, 6)).hex() for _ in range(4000)]
    settings: dict[str, list[Json]] = {}
    items = json.loads(Path(snapshot).read_text())["items"]
    for pod in (item for item in items if item["kind"] == "Pod"):
        metadata, container = pod["metadata"], pod["spec"]["containers"][0]
        container["env"] = settings.setdefault(json.dumps(metadata["labels"]), [
            {"name": "_".join(chance.sample(words, 2)).upper(),
             "value": "/".join(chance.sample(words, 3))} for _ in range(chance.randint(4, 24))])
        metadata["annotations"] = {f"checksum/{name}": chance.randbytes(32).hex()
                                   for name in ("config", "secret", "sandbox")}
        for status in pod["status"].get("containerStatuses", []):
            status["containerID"] = f"containerd://{chance.randbytes(32).hex()}"
    name = f"input-{next(serial)}.gz"
    text = json.dumps({"apiVersion": "v1", "items": items, "kind": "List"}, indent=4)
    Path(name).write_bytes(gzip.compress(text.encode(), 6))
    return name


def as_yaml(documents: str) -> str:
    name = f"input-{next(serial)}"
    with open(name, "wb") as file:
        subprocess.run(["gojq", "--yaml-output", ".", documents], stdout=file, check=True)
    return name


def scattered_gang() -> str:
    """64 pods, one to a node and even over the zones, that also shun a running service."""
    selector = {"matchLabels": {"app": "train"}}
    host = "kubernetes.io/hostname"
    shunned = [
        {"topologyKey": host, "labelSelector": selector},
        {"topologyKey": host, "labelSelector": {"matchLabels": {"app": "service1"}},
         "namespaces": ["team1"]},
    ]
    spec = pod_spec(
        "4",
        affinity={"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": shunned}},
        topologySpreadConstraints=[
            {"topologyKey": "topology.kubernetes.io/zone", "labelSelector": selector,
             "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"},
        ],
    )
    template = {"metadata": {"labels": {"app": "train"}}, "spec": spec}
    return write({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "train"},
                  "spec": {"parallelism": 64, "template": template}})


def queued(group: str) -> Json:
    return request(group, 1, queue="windom", duration=3600)


def small_site(pending: int) -> str:
    """19 nodes and two queues. j0 to j12 fill the first queue's nodes, and the rest wait."""
    cluster = write({"version": 1, "execution": {
        "R_lite": [{"rank": "0", "children": {"core": "0-63"}},
                   {"rank": "1-16", "children": {"core": "0-127"}},
                   {"rank": "17-18", "children": {"core": "0-63", "gpu": "0-7"}}],
        "nodelist": ["hetchy[7,12-29]"],
        "properties": {"windom": "2-16", "bardpeak": "17-18"},
    }})
    config = write({
        "match_policy": "lonodex", "queue_policy": "easy", "exclude": "hetchy[7,12]",
        "limits": {"duration": "24h"}, "default_queue": "windom",
        "queues": {name: {"requires": [name]} for name in ("windom", "bardpeak")},
    })
    state = loaded(f"--config {config} {cluster}", f"site-{pending}")
    run(f"rm-drain {state} hetchy[14-15]")
    jobs = write_all(queued(f"j{i}") for i in range(13 + pending))
    run(f"rm-match {state} --enqueue {jobs}", ALLOCATED, 13)
    return state
