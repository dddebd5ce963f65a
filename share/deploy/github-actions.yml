# A GitHub Actions workflow that fails when the chart would not fit the cluster, and tells why in
# the job's summary. Copy it to .github/workflows/.
#
# RESMATCH_IMAGE is an image built from the Containerfile, with helm added. The secret KUBECONFIG is
# for an account that has reader-role.yaml; a fork's pull request does not get it.
# Give helm the release's own name and namespace, or the check is of another release.
name: chart-fits
on: pull_request
permissions:
  contents: read
jobs:
  chart-fits:
    runs-on: ubuntu-latest
    container:
      image: ${{ vars.RESMATCH_IMAGE }}
      # The image's own user could not write to the runner's folders.
      options: --user root
    steps:
      - uses: actions/checkout@v4
      - name: Check the chart against the cluster
        shell: bash
        env:
          KUBECONFIG_TEXT: ${{ secrets.KUBECONFIG }}
        run: |
          private=$(mktemp -d -p "$RUNNER_TEMP")
          trap 'rm -rf "$private"' EXIT
          export KUBECONFIG=$private/kubeconfig
          (umask 077 && printf '%s\n' "${KUBECONFIG_TEXT:?the secret is missing}" >"$KUBECONFIG")
          helm template prod . -n shop >rendered.yaml
          kubectl resmatch check -n shop -o markdown rendered.yaml >>"$GITHUB_STEP_SUMMARY"
