#!/usr/bin/env bash
#SBATCH --job-name=redtune-merge
#SBATCH --requeue
# The job that `submit` runs after the array: merge.sbatch PROGRAM FOLDER
set -euo pipefail
program=$1 folder=$2

# Such a shard's report, if it has one, is incomplete or from an earlier submission.
status=0
for marker in "$folder"/shard-*.pending; do
  [[ -e $marker ]] || continue
  echo "merge: a shard failed or did not run, so nothing is written; see ${marker%.pending}.log" >&2
  status=3
done
((status == 0)) || exit $status

"$program" merge "$folder"/shard-*.json -o "$folder/report.json"
"$program" header "$folder/report.json" -o "$folder/tuned.hpp"
