# A GitLab CI job that fails when the chart would not fit the cluster.
#
# RESMATCH_IMAGE is an image built from the Containerfile, with helm added. KUBECONFIG is a protected
# file variable, for an account that has reader-role.yaml. A job with no access to the cluster can
# give the output of `kubectl resmatch snapshot` to `rm-grpcheck --cluster`.
# Give helm the release's own name and namespace, or the check is of another release.
chart-fits:
  image: $RESMATCH_IMAGE
  script:
    - helm template prod . -n shop >rendered.yaml
    - kubectl resmatch check -n shop -o junit rendered.yaml >fit.xml
  artifacts:
    when: always
    reports:
      junit: fit.xml
