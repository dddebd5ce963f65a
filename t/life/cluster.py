"""A model of a Kubernetes cluster: its objects, its controllers, and what kubectl prints of it."""
import time
from dataclasses import dataclass

T0 = 1767225600
CORES = 8
GANG_LABEL = "scheduling.x-k8s.io/pod-group"
API = {"Job": "batch/v1", "StatefulSet": "apps/v1", "ReplicaSet": "apps/v1"}


def stamp(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def pod_spec(cpu):
    return {
        "schedulerName": "resmatch",
        "containers": [{
            "name": "main",
            "resources": {
                "requests": {
                    "cpu": str(cpu)
                }
            }
        }]
    }


@dataclass
class Workload:
    """Of the kind None, it is a gang of bare pods, which nothing makes again."""
    namespace: str
    name: str
    kind: str
    uid: str
    size: int
    cpu: int
    gang: bool
    suspended: bool = False
    finished: int = 0

    @property
    def key(self):
        return f"{self.namespace}/{self.name}"

    @property
    def wanted(self):
        return 0 if self.suspended or self.finished else self.size

    def labels(self):
        return {GANG_LABEL: self.name} if self.gang else {}

    def manifest(self):
        spec = {"template": {"metadata": {"labels": self.labels()}, "spec": pod_spec(self.cpu)}}
        spec["parallelism" if self.kind == "Job" else "replicas"] = self.size
        return {
            "apiVersion": API[self.kind],
            "kind": self.kind,
            "spec": spec,
            "metadata": {
                "namespace": self.namespace,
                "name": self.name
            }
        }

    def listed(self):
        found = self.manifest()
        found["metadata"]["uid"] = self.uid
        if self.suspended:
            found["spec"]["suspend"] = True
        found["status"] = {"completionTime": stamp(self.finished)} if self.finished else {}
        return found


@dataclass
class Pod:
    workload: Workload
    name: str
    uid: str
    created: int
    node: str = ""
    finished: int = 0

    @property
    def key(self):
        return f"{self.workload.namespace}/{self.name}"

    @property
    def runs(self):
        return bool(self.node) and not self.finished

    def refs(self):
        """What a group of this pod may stand for."""
        return {("Pod", self.uid), (self.workload.kind or "gang", self.workload.key)}

    def listed(self):
        owner = self.workload
        metadata = {
            "namespace": owner.namespace,
            "name": self.name,
            "uid": self.uid,
            "creationTimestamp": stamp(self.created),
            "labels": owner.labels()
        }
        if owner.kind:
            metadata["ownerReferences"] = [{
                "apiVersion": API[owner.kind],
                "kind": owner.kind,
                "name": owner.name,
                "uid": owner.uid,
                "controller": True
            }]
        status = {"phase": "Succeeded" if self.finished else "Running" if self.node else "Pending"}
        if self.finished:
            status["containerStatuses"] = [{
                "state": {
                    "terminated": {
                        "finishedAt": stamp(self.finished)
                    }
                }
            }]
        return {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": metadata,
            "status": status,
            "spec": {
                **pod_spec(owner.cpu), "nodeName": self.node
            }
        }


class Cluster:

    def __init__(self, nodes, has_system):
        self.now = T0
        self.serial = 0
        self.nodes = {f"n{number}": self.next_serial() for number in range(nodes)}
        self.workloads = {}
        self.pods = {}
        self.system = []
        if has_system:
            dns = Workload("kube-system", "dns", None, "dns", 1, 0, False)
            self.system.append(Pod(dns, "dns", "dns", T0, node="control-plane"))

    def next_serial(self):
        self.serial += 1
        return self.serial

    def free(self, node):
        return CORES - sum(pod.workload.cpu
                           for pod in self.pods.values() if pod.runs and pod.node == node)

    def pods_of(self, workload):
        return [pod for pod in self.pods.values() if pod.workload is workload]

    def remove_pods(self, pods):
        for pod in list(pods):
            del self.pods[pod.key]

    def create(self, workload):
        self.workloads[workload.key] = workload
        if not workload.kind:
            self.make_pods(workload, workload.size)

    def delete(self, workload):
        self.remove_pods(self.pods_of(workload))
        del self.workloads[workload.key]

    def make_pods(self, workload, most):
        """A Job's pods have new names each time, and the others' are numbered."""
        for ordinal in range(workload.size):
            serial = self.next_serial()
            numbered = workload.kind not in ("Job", "ReplicaSet")
            pod = Pod(workload, f"{workload.name}-{ordinal if numbered else f'x{serial}'}",
                      f"p{serial}", self.now)
            if most > 0 and pod.key not in self.pods:
                self.pods[pod.key] = pod
                most -= 1

    def control(self, workload, most):
        """One turn of the workload's controller, which makes at most that many pods."""
        pods = sorted((pod for pod in self.pods_of(workload) if not pod.finished),
                      key=lambda pod: not pod.node)
        self.remove_pods(pods[workload.wanted:])
        if workload.kind:
            self.make_pods(workload, min(most, workload.wanted - len(pods)))

    def finish(self, workload):
        workload.finished = self.now
        self.remove_pods(pod for pod in self.pods_of(workload) if not pod.node)
        for pod in self.pods_of(workload):
            pod.finished = self.now

    def lose_node(self, node):
        del self.nodes[node]
        self.remove_pods(pod for pod in self.pods.values() if pod.node == node)

    def list_nodes(self):
        return [{
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {
                "name": name,
                "resourceVersion": str(version)
            },
            "status": {
                "allocatable": {
                    "cpu": str(CORES),
                    "pods": "110"
                }
            }
        } for name, version in sorted(self.nodes.items())]

    def list_pods(self):
        return [
            pod.listed()
            for pod in sorted([*self.pods.values(), *self.system], key=lambda pod: pod.key)
        ]

    def list_workloads(self):
        return [
            workload.listed() for _, workload in sorted(self.workloads.items()) if workload.kind
        ]

    def list_all(self):
        return self.list_nodes() + self.list_pods() + self.list_workloads()
