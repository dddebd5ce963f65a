# For --kinds: a Database has `instances` pods, and two more if it has a proxy.
kinds:
- apiVersion: example.com/v1
  kind: Database
  label: example.com/database
  roles:
  - {name: db, count: spec.instances, resources: spec.resources}
  - {name: proxy, when: spec.proxy, count: 2, template: spec.proxy.template}
- {group: example.com, kind: Backup, pods: false}
