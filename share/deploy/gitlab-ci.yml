# A GitLab CI job that fails when the chart would not fit the cluster.
#
# RESMATCH_IMAGE is an image built from the Containerfile, with helm added. The snapshot comes from
# a scheduled job that has access to the cluster, so this one needs none:
#   kubectl get "$(kubectl api-resources -o name | rm-list kinds -)" -A -o json >prod.json && gzip -f prod.json
# Give helm the release's own name and namespace, or the check is of another release.
chart-fits:
  image: $RESMATCH_IMAGE
  script:
    - helm template prod . -n shop >rendered.yaml
    - rm-grpcheck -n shop --cluster prod.json.gz --together -o junit rendered.yaml >fit.xml
  artifacts:
    when: always
    reports:
      junit: fit.xml
