/* Background pods of a synthetic cluster: the replicas of services, spread over all nodes.
 *
 * A pod is a form with blanks, since a gigabyte of them is a usual order.
 */
#include "lab/gen/node.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

enum { SERVICE_REPLICAS = 100, NAMESPACES = 20, BLANK_BYTES = 48 };

/* In a form, $0 stands for the first of these. */
enum blank { SERVICE, SUFFIX, NAMESPACE, UID, OWNER_UID, NODE, CPU, MEMORY, ADDRESS, BLANK_COUNT };

/* Forms have ' for ". GPU marks the place of a request for one, and follows `memory`. */
#define GPU "$G"
#define REQUESTS "{'cpu':'$6','memory':'$7" GPU "'}"
#define RESOURCES "{'limits':{'memory':'$7" GPU "'},'requests':" REQUESTS "}"
#define NAMING                                                                                     \
    "'name':'$0-5c7f9d8b64-$1','namespace':'$2','ownerReferences':[{'apiVersion':'apps/v1',"       \
    "'blockOwnerDeletion':true,'controller':true,'kind':'ReplicaSet','name':'$0-5c7f9d8b64',"      \
    "'uid':'$4'}],'uid':'$3'"
#define STAMP "'2026-01-01T00:00:00Z'"
#define CONDITION(type)                                                                            \
    "{'lastProbeTime':null,'lastTransitionTime':" STAMP ",'status':'True','type':'" type "'}"
#define PROBE(path)                                                                                \
    "{'failureThreshold':3,'httpGet':{'path':'" path "','port':'api','scheme':'HTTP'},"            \
    "'periodSeconds':10,'successThreshold':1,'timeoutSeconds':1}"
#define MOUNTS                                                                                     \
    "[{'mountPath':'/etc/service','name':'settings','readOnly':true},{'mountPath':"                \
    "'/var/run/secrets/kubernetes.io/serviceaccount','name':'kube-api-access','readOnly':true}]"
#define PATIENCE(key)                                                                              \
    "{'effect':'NoExecute','key':'node.kubernetes.io/" key "','operator':'Exists',"                \
    "'tolerationSeconds':300}"

static const char brief_form[] =
    "{'apiVersion':'v1','kind':'Pod','metadata':{'labels':{'app':'$0','pod-template-hash':"
    "'5c7f9d8b64'}," NAMING
    "},'spec':{'containers':[{'image':'$0:1','name':'main','resources':" RESOURCES
    "}],'nodeName':'$5'},'status':{'phase':'Running'}}";

/* clang-format off */
static const char full_form[] =
    "{'apiVersion':'v1','kind':'Pod',"
    "'metadata':{"
        "'annotations':{'kubectl.kubernetes.io/restartedAt':" STAMP ",'metrics/port':'9090'},"
        "'creationTimestamp':" STAMP ",'generateName':'$0-5c7f9d8b64-','generation':1,"
        "'labels':{'app':'$0','pod-template-hash':'5c7f9d8b64'},'resourceVersion':'1000'," NAMING "},"
    "'spec':{"
        "'containers':[{"
            "'args':['--settings=/etc/service/settings.yaml','--listen=:8000'],"
            "'env':[{'name':'SERVICE','value':'$0'},{'name':'WORKERS','value':'4'},"
                "{'name':'NODE','valueFrom':{'fieldRef':{'apiVersion':'v1',"
                    "'fieldPath':'spec.nodeName'}}}],"
            "'image':'$0:1','imagePullPolicy':'IfNotPresent','livenessProbe':" PROBE("/live") ","
            "'name':'main','ports':[{'containerPort':8000,'name':'api','protocol':'TCP'}],"
            "'readinessProbe':" PROBE("/ready") ",'resources':" RESOURCES ","
            "'terminationMessagePath':'/dev/termination-log','terminationMessagePolicy':'File',"
            "'volumeMounts':" MOUNTS "}],"
        "'dnsPolicy':'ClusterFirst','enableServiceLinks':true,'nodeName':'$5',"
        "'preemptionPolicy':'PreemptLowerPriority','priority':0,'restartPolicy':'Always',"
        "'schedulerName':'default-scheduler','securityContext':{},'serviceAccount':'$0',"
        "'serviceAccountName':'$0','terminationGracePeriodSeconds':30,"
        "'tolerations':[" PATIENCE("not-ready") "," PATIENCE("unreachable") "],"
        "'volumes':[{'configMap':{'defaultMode':420,'name':'$0'},'name':'settings'},"
            "{'name':'kube-api-access','projected':{'defaultMode':420,'sources':["
                "{'serviceAccountToken':{'expirationSeconds':3607,'path':'token'}}]}}]},"
    "'status':{"
        "'conditions':[" CONDITION("Initialized") "," CONDITION("Ready") ","
            CONDITION("ContainersReady") "," CONDITION("PodScheduled") "],"
        "'containerStatuses':[{'allocatedResources':" REQUESTS ",'containerID':'containerd://$3',"
            "'image':'$0:1','imageID':'$0@sha256:$4','lastState':{},'name':'main','ready':true,"
            "'resources':" RESOURCES ",'restartCount':0,'started':true,"
            "'state':{'running':{'startedAt':" STAMP "}},'volumeMounts':" MOUNTS "}],"
        "'phase':'Running','podIP':'$8','podIPs':[{'ip':'$8'}],'qosClass':'Burstable',"
        "'startTime':" STAMP "}}";
/* clang-format on */

/* The form as JSON; a full one indented as an item of kubectl's list. Release with free(). */
static char *prepare_form(bool full)
{
    struct buffer text = {0};
    for (const char *at = full ? full_form : brief_form; *at; at++)
        buffer_byte(&text, (char)(*at == '\'' ? '"' : *at));
    (void)buffer_text(&text);
    if (!full)
        return text.data;
    json_t *nested = json_pack("[[o]]", json_loads(text.data, 0, NULL));
    char *indented = json_dumps(nested, JSON_INDENT(4));
    if (!indented)
        memory_exhausted();
    const char *first = strchr(indented, '{');
    text.size = 0;
    buffer_string(&text, "        ");
    buffer_append(&text, first, (size_t)(strrchr(indented, '}') + 1 - first));
    (void)buffer_text(&text);
    free(indented);
    json_decref(nested);
    return text.data;
}

struct made_pod {
    char blanks[BLANK_COUNT][BLANK_BYTES];
    bool gpu;
};

static void fill_form(struct buffer *out, const char *form, const struct made_pod *pod)
{
    for (const char *blank; (blank = strchr(form, '$')); form = blank + 2) {
        buffer_append(out, form, (size_t)(blank - form));
        if (blank[1] != GPU[1])
            buffer_string(out, pod->blanks[blank[1] - '0']);
        else if (pod->gpu)
            buffer_string(out, "\",\"nvidia.com/gpu\":\"1");
    }
    buffer_string(out, form);
}

/* Pod `number` is on node `number % nodes`, so the replicas of a service are on different nodes. */
static void name_pod(const struct cluster_plan *plan, int64_t number, struct made_pod *pod)
{
    int64_t service = number / SERVICE_REPLICAS;
    snprintf(pod->blanks[SERVICE], BLANK_BYTES, "service%" PRId64, service);
    snprintf(pod->blanks[SUFFIX], BLANK_BYTES, "%05" PRId64, number % SERVICE_REPLICAS);
    if (service == 0)
        snprintf(pod->blanks[NAMESPACE], BLANK_BYTES, "kube-system");
    else
        snprintf(pod->blanks[NAMESPACE], BLANK_BYTES, "team%" PRId64, service % NAMESPACES);
    snprintf(pod->blanks[ADDRESS], BLANK_BYTES, "10.%d.%d.%d", (int)(number >> 16 & 255),
             (int)(number >> 8 & 255), (int)(number & 255));
    struct random owner = random_stream(~plan->seed, (uint64_t)service);
    generate_uid(&owner, pod->blanks[OWNER_UID]);
}

/* From half to one and a half times an even part of the load, but never over an even part of all.
 */
static int64_t draw_part(struct random *random, int64_t whole, int64_t load, int64_t pods)
{
    int64_t even = whole / pods;
    return number_min(even * load / 1000 * random_between(random, 50, 150) / 100, even);
}

static void write_pods_of(struct buffer *out, const struct cluster_plan *plan, const char *form,
                          int64_t node_number)
{
    struct made_node node = generate_node(plan, node_number);
    struct random random = random_stream(random_bits(&node.random), 0);
    int64_t pods = plan->pods / plan->nodes + (node_number < plan->pods % plan->nodes);
    int64_t gpus_left = node.shape->gpus;
    struct made_pod pod;
    snprintf(pod.blanks[NODE], BLANK_BYTES, "%s", node.name);
    for (int64_t i = 0; i < pods; i++) {
        name_pod(plan, i * plan->nodes + node_number, &pod);
        generate_uid(&random, pod.blanks[UID]);
        snprintf(pod.blanks[CPU], BLANK_BYTES, "%" PRId64 "m",
                 draw_part(&random, node.shape->cores * 1000, plan->pod_load, pods));
        snprintf(pod.blanks[MEMORY], BLANK_BYTES, "%" PRId64 "Mi",
                 draw_part(&random, node.shape->memory >> 20, plan->pod_load, pods));
        pod.gpu = random_chance(&random, plan->pod_gpu_share) && gpus_left > 0;
        gpus_left -= pod.gpu;
        buffer_string(out, ",\n");
        fill_form(out, form, &pod);
    }
}

bool generate_pods(const struct cluster_plan *plan, const struct sink *sink, struct error *error)
{
    char *form = prepare_form(plan->full_pods);
    bool written = true;
    for (int64_t node = 0; written && node < number_min(plan->nodes, plan->pods); node++) {
        write_pods_of(sink->out, plan, form, node);
        written = sink_drain(sink, error);
    }
    free(form);
    return written;
}
