"""Running jobs through submitit, on this machine or on Slurm, so that a repeated command picks them up."""
