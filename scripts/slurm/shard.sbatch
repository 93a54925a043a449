#!/usr/bin/env bash
#SBATCH --job-name=redtune
#SBATCH --requeue
#SBATCH --open-mode=append
# One task of the array that `submit` starts: shard.sbatch PROGRAM FOLDER SHARDS TUNE_FLAG...
set -euo pipefail
program=$1 folder=$2 shards=$3
shift 3
shard=$folder/shard-$SLURM_ARRAY_TASK_ID

"$program" tune "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" -o "$shard.json" --resume --if-changed
rm -f "$shard.pending"
