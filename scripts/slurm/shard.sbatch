#!/usr/bin/env bash
#SBATCH --job-name=redtune
#SBATCH --requeue
#SBATCH --open-mode=append
# One task of the array that `submit` starts: shard.sbatch PROGRAM FOLDER SHARDS TUNE_FLAG...
set -uo pipefail
program=$1 folder=$2 shards=$3
shift 3
report=$folder/shard-$SLURM_ARRAY_TASK_ID.json
tune=("$program" tune "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" -o "$report")

# The journal is deleted once the report is whole.
if [[ ! -e $report.journal ]]; then
  [[ -e $report ]] || exec "${tune[@]}"
  exit 0
fi

exec "${tune[@]}" --resume
