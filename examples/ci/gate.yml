# Copy to .github/workflows/. The runner needs the baseline's GPU to itself, the CUDA Toolkit, and the packages
# that scripts/run installs. ci/baseline.json is made once, on that runner:
#
#   redtune tune --suite default -o ci/baseline.json && redtune gate ci/baseline.json --update
name: performance gate

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    # A pull request's code runs on your own machine, so forks are left out.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, gpu]
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - name: Build
        run: cmake -B build && cmake --build build --parallel 4 --target redtune
      # The old side is base's kernels, and base's copies of your own operators and kernels.
      # Without --against, the baseline's stored times are used, which also shows what a new driver or toolkit does.
      - name: Gate
        run: build/redtune gate ci/baseline.json --against base --markdown gate.md --junit gate.xml
      - name: Show the table on the run's page
        if: ${{ !cancelled() && hashFiles('gate.md') != '' }}
        run: cat gate.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gate
          path: gate.*
