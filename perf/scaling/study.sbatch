#!/usr/bin/env bash
#SBATCH --job-name=texfft-scaling
#SBATCH --exclusive
#SBATCH --time=00:30:00
#
# The whole scaling study, on 1, 2, 4... ranks and then on all of the job's. Submit it from the checkout:
#
#   sbatch --nodes=2 --ntasks-per-node=4 --gpus-per-node=4 perf/scaling/study.sbatch [FLAG...]
#
# Flags go to `texfft bench ranks`. TEXFFT names the command, and TEXFFT_SRUN_FLAGS replaces --mpi=pmix.
set -uo pipefail

texfft=${TEXFFT:-build/texfft}
tasks=${SLURM_NTASKS:?submit this with sbatch, and give --ntasks or --ntasks-per-node}
tasks_per_node=$(((tasks + SLURM_JOB_NUM_NODES - 1) / SLURM_JOB_NUM_NODES))
read -ra srun_flags <<<"${TEXFFT_SRUN_FLAGS:---mpi=pmix}"
folder=scaling-$SLURM_JOB_ID
status=0

# Ranks fill one node before they take the next. A run that fails does not stop the others.
for ((wanted = 1; wanted < 2 * tasks; wanted *= 2)); do
  ranks=$((wanted < tasks ? wanted : tasks))
  srun "${srun_flags[@]}" --ntasks="$ranks" --nodes=$(((ranks + tasks_per_node - 1) / tasks_per_node)) \
    "$texfft" bench ranks "$@" -o "$folder/ranks-$ranks.json" || status=1
done

echo "Make the figure and the tables with: ./run report $folder/*.json -o $folder"
exit $status
