"""A real Slurm on one node, from Debian's packages, with a munge key of its own."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

PROGRAMS = ("munged", "slurmctld", "slurmd", "sbatch")
# A requeued job waits for cred_expire seconds.
CONFIGURATION = """\
ClusterName=mrg
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
EnforcePartLimits=ALL
ReturnToService=2
KillWait=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=usual Nodes=localhost Default=YES MaxTime=1-0 PriorityTier=1
PartitionName=urgent Nodes=localhost MaxTime=10 PriorityTier=2
"""


def slurm(*words):
    return subprocess.run(list(map(str, words)), capture_output=True, text=True).stdout.strip()


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.05)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def daemon(folder, *words):
    # Slurm listens on the address of the host's name. Where that is not loopback, its daemons get a name of their own.
    is_loopback = socket.gethostbyname(socket.gethostname()) == "127.0.0.1"
    as_localhost = [] if is_loopback else ["unshare", "--uts", "sh", "-c", 'hostname localhost && exec "$@"', "-"]
    with (folder / f"{words[0]}.log").open("w") as log:
        process = subprocess.Popen([*as_localhost, *map(str, words)], stdout=log, stderr=log)
    try:
        yield
    finally:
        process.terminate()
        process.wait()


@contextmanager
def running_slurm():
    """Start a cluster, and point Slurm's commands to it."""
    if not all(map(shutil.which, PROGRAMS)) or os.geteuid():
        pytest.skip("needs root, and Debian's slurmctld, slurmd, slurm-client and munge")
    with ExitStack() as stack:
        # Not in pytest's folder: a socket's path must be short.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm")))
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("SLURM_CONF", str(folder / "slurm.conf"))
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder, ports=(free_port(), free_port())))
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "spool").mkdir()
        files = {"key-file": "key", "socket": "socket", "pid-file": "pid", "seed-file": "seed"}
        flags = [f"--{flag}={folder}/munge.{ending}" for flag, ending in files.items()]
        stack.enter_context(daemon(folder, "munged", "--foreground", "--force", *flags))
        wait_for((folder / "munge.socket").exists, 20)
        stack.enter_context(daemon(folder, "slurmctld", "-D"))
        stack.enter_context(daemon(folder, "slurmd", "-D", "-N", "localhost"))
        wait_for(lambda: "idle" in slurm("sinfo", "--noheader", "--format=%T").split(), 60)
        try:
            yield folder
        finally:
            slurm("scancel", "--me")
            wait_for(lambda: not slurm("squeue", "--noheader"), 60)
