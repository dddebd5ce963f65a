# What `flux run --dry-run -N2 -n8 -t1h app` asks for, on the cluster of R.json.
version: 1
resources:
- type: node
  count: 2
  with:
  - type: slot
    label: task
    count: 4
    with: [{type: core, count: 1}]
tasks: [{command: [app], slot: task, count: {per_slot: 1}}]
attributes: {system: {duration: 3600}}
