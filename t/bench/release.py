"""A release of 100 workloads that runs under a quota, and the chart that upgrades it."""

from collections.abc import Iterator

from inputs import as_yaml, pod_spec, write
from timing import Json

NAMESPACE = "shop"
WORKLOADS = 100
REPLICAS = 3
OTHER_VOLUMES = 10_000
DRIVER = "disk.example.com"
ZONE = "topology.kubernetes.io/zone"
TERMS = {"accessModes": ["ReadWriteOnce"], "storageClassName": "fast"}
CLAIM = {**TERMS, "resources": {"requests": {"storage": "10Gi"}}}


def made(api: str, kind: str, name: str, namespace: str = "", **fields: object) -> Json:
    metadata = {"name": name, **({"namespace": namespace} if namespace else {})}
    return {"apiVersion": api, "kind": kind, "metadata": metadata, **fields}


def live(item: Json, **metadata: object) -> Json:
    item["metadata"] |= {"uid": f"uid-{item['kind']}-{item['metadata']['name']}", **metadata}
    return item


def workload(number: int, version: int) -> Json:
    """Every other one is a StatefulSet with a claim, which grows by a replica."""
    name, stateful = f"app{number}", number % 2
    labels = {"app": name}
    spec = pod_spec(f"{400 + 100 * version}m")
    fields = {"replicas": REPLICAS + stateful * version, "selector": {"matchLabels": labels},
              "template": {"metadata": {"labels": labels}, "spec": spec}}
    if stateful:
        fields["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": CLAIM}]
    return made("apps/v1", "StatefulSet" if stateful else "Deployment", name, NAMESPACE,
                spec=fields)


def bound(name: str, namespace: str, zone: str) -> Iterator[Json]:
    volume, status = f"pv-{namespace}-{name}", {"phase": "Bound"}
    term = {"matchExpressions": [{"key": ZONE, "operator": "In", "values": [zone]}]}
    yield live(made("v1", "PersistentVolumeClaim", name, namespace, status=status,
                    spec={**CLAIM, "volumeName": volume}))
    yield live(made("v1", "PersistentVolume", volume, status=status, spec={
        **TERMS, "capacity": {"storage": "10Gi"}, "csi": {"driver": DRIVER},
        "claimRef": {"namespace": namespace, "name": name},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}}}))


def running(number: int) -> Iterator[Json]:
    owner = live(workload(number, 0))
    name, kind = owner["metadata"]["name"], owner["kind"]
    yield owner
    if kind == "Deployment":
        reference = {"apiVersion": "apps/v1", "kind": kind, "name": name, "controller": True,
                     "uid": owner["metadata"]["uid"]}
        owner = live(made("apps/v1", "ReplicaSet", f"{name}-5d4f8b9c7", NAMESPACE,
                          spec=owner["spec"]), ownerReferences=[reference])
        yield owner
    reference = {"apiVersion": "apps/v1", "kind": owner["kind"], "controller": True,
                 "name": owner["metadata"]["name"], "uid": owner["metadata"]["uid"]}
    for replica in range(REPLICAS):
        pod, node = f"{reference['name']}-{replica}", number * REPLICAS + replica
        spec = pod_spec("400m", nodeName=f"node{node}")
        if kind == "StatefulSet":
            spec["volumes"] = [{"name": "data",
                                "persistentVolumeClaim": {"claimName": f"data-{pod}"}}]
            yield from bound(f"data-{pod}", NAMESPACE, f"zone{node % 3}")
        status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
        yield live(made("v1", "Pod", pod, NAMESPACE, spec=spec, status=status),
                   labels={"app": name}, ownerReferences=[reference])


def installed(nodes: int) -> str:
    """To be loaded onto a generated cluster of so many nodes in three zones."""
    hard = {"requests.cpu": "200", "pods": "400", "requests.storage": "2000Gi"}
    used = {"requests.cpu": "120", "pods": "300", "requests.storage": "1500Gi"}
    driver = {"name": DRIVER, "topologyKeys": [ZONE], "allocatable": {"count": 25}}
    items = [
        live(made("v1", "ResourceQuota", "all", NAMESPACE, spec={"hard": hard},
                  status={"hard": hard, "used": used})),
        made("storage.k8s.io/v1", "StorageClass", "fast", provisioner=DRIVER,
             volumeBindingMode="WaitForFirstConsumer"),
        *(made("storage.k8s.io/v1", "CSINode", f"node{node}", spec={"drivers": [driver]})
          for node in range(nodes)),
        *(item for number in range(OTHER_VOLUMES) for item in bound(f"c{number}", "far", "zone0")),
        *(item for number in range(WORKLOADS) for item in running(number)),
    ]
    return write({"apiVersion": "v1", "kind": "List", "items": items})


def chart() -> str:
    """As YAML, which is what helm prints."""
    return as_yaml(write(*(workload(number, 1) for number in range(WORKLOADS))))
