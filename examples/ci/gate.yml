# Copy to .github/workflows/ in a CMake project that finds or fetches redtune. The runner needs the baseline's GPU
# to itself, the CUDA Toolkit, and for a fetched redtune the packages that its scripts/packages installs.
# ci/baseline.json is made once, on that runner, from a suite or a --kernel of your own in place of the default:
#
#   mkdir -p ci
#   build/redtune tune --suite default -o build/tuned.json
#   build/redtune report build/tuned.json --baseline -o ci/baseline.json
#   build/redtune gate ci/baseline.json --update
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
      # The old side is base's copies of your own operators and kernels. If the baseline has none, or without
      # --against, its stored times are used, which also shows what a new redtune, driver or toolkit does.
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
