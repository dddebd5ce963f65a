#!/usr/bin/env bats
# Workloads whose pods do not all run at once: Argo Workflows, and JobSets with dependsOn.
# shellcheck disable=SC2016 # the variables in single quotes are gojq's

load ../lib/binding

ARGO=argoproj.io/v1alpha1
STEP='def step($name; $cpu): {name: $name, container: {image: "x", resources: {requests: {cpu: $cpu}}}};
      def main($calls): {name: "main", steps: [$calls]};'

# workflow TEMPLATES [JQ]: TEMPLATES is jq, in which step(NAME; CORES) and main(CALLS) are templates.
workflow() {
    object $ARGO Workflow w "$STEP {entrypoint: \"main\", templates: $1}" "${2:-.}"
}

# two CORES CORES [JQ]: a workflow of the steps a and b.
two() {
    workflow "[main([{template: \"a\"}, {template: \"b\"}]), step(\"a\"; $1), step(\"b\"; $2), step(\"unused\"; 99)]" "${3:-.}"
}

@test "each step must fit alone, and the largest is held" {
    load_nodes 4
    run -0 rm-match --now "$T0" < <(two 3 4)
    same "$(roles) $(free_cpu)" "b=1 a=0"
    run -0 rm-match < <(two 3 4)
    rm-cancel default/w
    run -1 rm-grpcheck < <(two 5 4)
    run -1 rm-match < <(two 1 4 '.spec.templates[1].nodeSelector.disk = "ssd"')
    same "$(field '.status, .reasons[].role') $(free_cpu)" "unsatisfiable a a=4"
    run -1 rm-grpcheck < <(two 1 4 '.spec.onExit = "unused"')
    run -1 rm-grpcheck < <(two 1 4 '.spec.templates[1].daemon = true')
    run -2 rm-grpcheck < <(two 1 4 '.spec.entrypoint = "none"')
    has "$(field .error)" "spec.entrypoint: no template is named"
}

@test "a step that only lacks room makes the workflow busy, also beside a later request" {
    { node a 8 && node b 2 '.metadata.labels.disk = "ssd"'; } | list | rm-load
    two 1 8 '.spec.templates[1].nodeSelector.disk = "ssd"' >w.json
    deployment d 1 2 '.spec.template.spec.nodeSelector.disk = "ssd"' >d.json
    run -1 rm-grpcheck --together w.json d.json
    rm-match d.json
    run -1 rm-grpcheck w.json
    same "$(field .status)" busy
    run -0 rm-grpcheck --eventually w.json
}

@test "a step inherits its placement, and has its sidecars and its patches" {
    load_nodes 16
    run -1 rm-grpcheck < <(two 1 1 '.spec.nodeSelector.a = "b"')
    run -1 rm-grpcheck < <(two 1 1 '.spec.templates[0].nodeSelector.a = "b"')
    run -0 rm-grpcheck < <(two 1 1 '.spec.nodeSelector.a = "b" | .spec.templates[1,2].nodeSelector["kubernetes.io/hostname"] = "a"')
    same "$(two 1 2 '.spec.templates[1].sidecars = [{name: "s", resources: {limits: {cpu: 4}}}]' | asked)" a=1x5
    same "$(two 1 2 '.spec.templates[1].podSpecPatch = "containers:\n- name: main\n  resources: {requests: {cpu: 7}}"' | asked)" a=1x7
    same "$(two 1 2 '.spec.volumeClaimTemplates = [{metadata: {name: "work"}, spec: {resources: {requests: {storage: 1}}}}] |
        .spec.templates[1].container.volumeMounts = [{name: "work"}]' | unchecked_volumes)" w-work
}

# sized CALL: a workflow whose one step takes its cores from the parameter `cpu`.
sized() {
    workflow "[main([{template: \"a\"} + $1]), step(\"a\"; 1) + {inputs: {parameters: [{name: \"cpu\", default: 2}]},
        podSpecPatch: ({containers: [{name: \"main\", resources: {requests: {cpu: \"{{inputs.parameters.cpu}}\"}}}]} | tojson)}]" \
        '.spec.arguments.parameters = [{name: "big", value: 9}]'
}

@test "parameters are filled in where the manifest gives them, and are unchecked elsewhere" {
    load_nodes 16
    given() { echo "{arguments: {parameters: [{name: \"cpu\", value: \"$1\"}]}}"; }
    same "$(sized '{}' | asked)" a=1x2
    same "$(sized "$(given '{{ workflow.parameters.big }}')" | asked)" a=1x9
    same "$(sized "$(given '{{item.n}}') + {withItems: [{n: 3}, {n: 12}, {n: 5}]}" | asked)" a=1x12
    run -4 rm-grpcheck < <(sized "$(given '{{steps.first.outputs.result}}')")
    same "$(field '.unchecked[]')" "step a: its resources is known only when it runs"
    run -0 rm-grpcheck < <(workflow '[main([{template: "a"}, {template: "main"}]),
        (step("a"; 1) | .container.args = ["{{steps.a.outputs.result}}"])]')
}

@test "templates come from the input or the snapshot, for a CronWorkflow too" {
    load_nodes 4
    object $ARGO CronWorkflow c '{workflowSpec: {workflowTemplateRef: {name: "w"}}}' >cron.json
    run -4 rm-grpcheck cron.json
    same "$(field '.unchecked[]')" "workflowTemplateRef w: not in the snapshot"
    same "$({ cat cron.json && two 1 3 '.kind = "WorkflowTemplate"'; } | asked)" b=1x3
    two 1 3 '.kind = "ClusterWorkflowTemplate"' | list | rm-load
    same "$(workflow '[{name: "main", dag: {tasks: [{templateRef: {name: "w", template: "main", clusterScope: true}}]}}]' | asked)" b=1x3
}

@test "what a step creates must fit beside it" {
    load_nodes 4
    creates() { workflow "[{name: \"main\", resource: {action: \"$1\", manifest: ($(cat) | tojson)}}]"; }
    run -0 rm-grpcheck < <(job j 4 1 | creates create)
    run -1 rm-grpcheck < <(job j 5 1 | creates create)
    run -0 rm-grpcheck < <(job j 5 1 | creates delete)
    run -4 rm-grpcheck < <(object example.com/v1 Thing t '{template: t(1)}' | creates apply)
}

@test "a workflow's pods use its room, and it is kept between steps until it ends" {
    load_nodes 4
    rm-match --now "$T0" < <(two 3 4)
    same "$({ two 3 4 && waiting w-a 3 "$(owned_by $ARGO Workflow w)"; } | bind_pods --now $((T0 + 1)))" w-a=a
    shown() { { node a 4 && pod dns a 0 '.metadata.namespace = "kube-system"' && cat; } | list | rm-reconcile --now $((T0 + $1)); }
    { two 3 4 && pod w-a a 3 "$(owned_by $ARGO Workflow w)"; } | shown 10
    same "$(free_cpu)" a=1
    two 3 4 '.status.phase = "Running"' | shown 9000
    same "$(rm-list | jq -r .group)" default/w
    two 3 4 '.status.phase = "Error"' | shown 9100
    same "$(rm-list history | jq -r .outcome) $(free_cpu)" "failed a=4"
}

# jobset ENTRIES: in ENTRIES, job(NAME; CORES; {EARLIER: STATUS}) is one.
jobset() {
    object jobset.x-k8s.io/v1alpha2 JobSet s 'def job($name; $cpu; $on): {name: $name, template: {spec: {template: t($cpu)}},
        dependsOn: ($on | to_entries | map({name: .key, status: .value}))}; {replicatedJobs: '"$1}"
}

@test "a JobSet's entries need room together only if they can run together" {
    load_nodes 8
    run -0 rm-grpcheck < <(jobset '[job("a"; 6; {}), job("b"; 8; {a: "Complete"})]')
    run -1 rm-grpcheck < <(jobset '[job("a"; 6; {}), job("b"; 8; {a: "Ready"})]')
    run -0 rm-grpcheck < <(jobset '[job("a"; 8; {}), job("b"; 4; {a: "Complete"}), job("c"; 4; {b: "Ready"})]')
    run -0 rm-grpcheck < <(jobset '[job("a"; 6; {}), job("side"; 2; {}), job("b"; 6; {a: "Complete"})]')
    run -1 rm-grpcheck < <(jobset '[job("a"; 6; {}), job("side"; 2; {}), job("b"; 7; {a: "Complete"})]')
    run -0 rm-match < <(jobset '[job("a"; 2; {}), job("b"; 4; {a: "Complete"})]')
    same "$(roles)" "a=1 b=1"
}

@test "an earlier entry is bound in the room that is held for a later one" {
    load_nodes 8
    jobset '[job("a"; 6; {}), job("b"; 8; {a: "Complete"})]' >s.json
    rm-match s.json
    same "$({ cat s.json && waiting s-a 6 "$(owned_by batch/v1 Job s-a-0) |
        $(labelled jobset.sigs.k8s.io/{jobset-name=s,replicatedjob-name=a})"; } | bind_pods)" s-a=a
    same "$(free_cpu)" a=2
    rm-state check
}
