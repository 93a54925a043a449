#!/usr/bin/env bash
# A sharded replay through Slurm, with one task killed and requeued, must merge to the unsharded result.
# Run it inside scripts/slurm/local-cluster; $REDTUNE is the program linked to simulated GPUs.
set -euo pipefail
submit=$(cd "$(dirname "$0")/../.." && pwd)/scripts/slurm/submit
work=$(mktemp -d)
trap 'status=$?; ((status == 0)) || tail "$work"/*/*.log; rm -rf "$work"' EXIT
cd "$work"

wait_for() {
  until "$@"; do
    ((SECONDS < 300)) || { echo "gave up waiting for: $*" && exit 1; }
    sleep 0.2
  done
}
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

"$REDTUNE" tune --suite default -o recording.json >/dev/null 2>&1
"$REDTUNE" tune --replay recording.json --header unsharded.hpp >/dev/null 2>&1

# A replay is over too soon to be killed at a known point. So the first attempt at shard 2 has its journal cut
# off by a limit on file sizes, and then waits for Slurm to kill it.
cat >faltering <<EOF
#!/usr/bin/env bash
if [[ \${SLURM_ARRAY_TASK_ID:-} == 2 && ! -e stalled ]]; then
  (ulimit -c 0 -f 64 && "$REDTUNE" "\$@")
  touch stalled
  exec sleep infinity
fi
exec "$REDTUNE" "\$@"
EOF
chmod +x faltering

jobs=$(REDTUNE=$work/faltering "$submit" "the run" 3 --time=5 -- --replay recording.json)
wait_for test -e stalled
[[ -s "the run/shard-2.json.journal" && ! -e "the run/shard-2.json" ]]
scontrol requeue "${jobs% *}_2"
wait_for queue_is_empty

[[ ! -e "the run/shard-2.json.journal.old" ]]  # It went on from the journal.
cmp unsharded.hpp "the run/tuned.hpp"
if "$submit" "the run" 2 -- --replay recording.json; then exit 1; fi
echo "The merged header is the unsharded one, byte for byte."
