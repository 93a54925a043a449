#!/usr/bin/env bash
#SBATCH --job-name=redtune-merge
#SBATCH --requeue
# The job that `submit` runs after the array: merge.sbatch PROGRAM FOLDER
set -euo pipefail
program=$1 folder=$2

"$program" merge "$folder"/shard-*.json -o "$folder/report.json"
"$program" header "$folder/report.json" -o "$folder/tuned.hpp"
