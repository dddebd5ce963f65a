# A GitLab CI job that fails when the chart would not fit the cluster.
#
# RESMATCH_IMAGE is an image built from the Containerfile, with helm added. KUBECONFIG is a protected
# file variable, for an account that may list the kinds of `rm-list kinds`. The snapshot has every
# pod's environment, so it stays out of the project's folder, its artifacts and its cache.
# Give helm the release's own name and namespace, or the check is of another release.
chart-fits:
  image: $RESMATCH_IMAGE
  script:
    - snapshot=$(mktemp) && trap 'rm -f "$snapshot"' EXIT
    - kinds=$(kubectl api-resources -o name | rm-list kinds -)
    - kubectl get "$kinds" -A -o json >"$snapshot"
    - helm template prod . -n shop >rendered.yaml
    - rm-grpcheck -n shop --cluster "$snapshot" --whole --together -o junit rendered.yaml >fit.xml
  artifacts:
    when: always
    reports:
      junit: fit.xml
