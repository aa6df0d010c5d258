"""Several processes under Open MPI, which talk over TCP on the loopback interface."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import ROLES, Banp

MPIRUN = [
    *("mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"),
    *("--mca", "pml", "ob1", "--mca", "btl", "self,tcp", "--mca", "mpi_yield_when_idle", "1"),
    *("--mca", "btl_tcp_if_include", "lo", "--mca", "oob_tcp_if_include", "lo"),
]
TINY = ("--latent-size", 4, "--encoder", 8, "--decoder-mean", 8, "--decoder-std", 8)
pytestmark = pytest.mark.skipif(
    not (shutil.which("mpirun") and Path(Banp.path).with_name("banp-mpi.so").exists()), reason="no MPI"
)


@pytest.fixture
def launch(banp, tmp_path_factory):
    """launch(n, *words) starts n ranks, rank r in the folder rankR, as if on a machine of its own."""
    jobs = []

    def start(count, *words, path=Banp.path, env=()):
        command = [*MPIRUN, "--mca", "orte_tmpdir_base", tmp_path_factory.mktemp("mpi")]
        for rank in range(count):
            (banp.folder / f"rank{rank}").mkdir(exist_ok=True)
            command += [*[":"] * (rank > 0), "-n", "1", "--wdir", banp.folder / f"rank{rank}"]
            command += ["env", *env, path, *words]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        jobs.append(subprocess.Popen(list(map(str, command)), text=True, **pipes))
        return jobs[-1]

    yield start
    for job in jobs:
        job.terminate()
        job.communicate()


def finish(job, succeeds=True):
    output, messages = job.communicate(timeout=120)
    assert (job.returncode == 0) == succeeds, messages
    return output, messages


def files_of(banp):
    return sorted(str(path.relative_to(banp.folder)) for path in banp.folder.glob("rank*/*"))


@pytest.mark.parametrize(
    ("count", "options"),
    [
        (2, ("--loss", "pb", *TINY)),
        (3, ("--loss", "mc", "--aggregator", "ma", "--batch", 2, *TINY)),
        (4, ("--aggregator", "full", "--latent-size", 8, "--components", 2, "--members", 2)),
    ],
)
def test_ranks_train_the_model_of_one_process(banp, launch, growth_csv, count, options):
    words = ("train", growth_csv, *ROLES, *options, "--steps", 30, "-o", "model")
    banp(*words)
    _, messages = finish(launch(count, *words))
    assert files_of(banp) == ["rank0/model"]
    assert (banp.folder / "rank0/model").read_bytes() == (banp.folder / "model").read_bytes()
    assert messages.count("wrote model") == messages.count("read 480 rows") == 1


PMIX_ALONE = ("-u", "OMPI_COMM_WORLD_SIZE")


@pytest.mark.parametrize(("count", "env"), [(1, ()), (2, ()), (2, ("SLURM_STEP_NUM_TASKS=1",))])
def test_ranks_join_under_a_launcher_that_speaks_only_pmix(banp, launch, count, env):
    words = ("train", "--family", "sine", "--loss", "pb", *TINY, "--steps", 5, "-o", "model")
    banp(*words)
    assert finish(launch(count, *words, env=(*PMIX_ALONE, *env)))[1].count("wrote model") == 1
    assert files_of(banp) == ["rank0/model"]
    assert (banp.folder / "rank0/model").read_bytes() == (banp.folder / "model").read_bytes()


@pytest.mark.parametrize("tasks", ["1", "2"])
def test_slurm_says_whether_mpi_is_needed(banp, tasks):
    banp.path = shutil.copy(Banp.path, banp.folder)
    slurm = {"PMIX_RANK": "0", "PMIX_NAMESPACE": "slurm.pmix.7.0", "SLURM_STEP_NUM_TASKS": tasks}
    result = banp("train", "--help", code=int(tasks) - 1, env=os.environ | slurm)
    assert ("built with MPI" in result.stderr) == (tasks == "2")


def process_of_rank(job, rank):
    for child in Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split():
        if Path(f"/proc/{child}/cwd").resolve().name == f"rank{rank}":
            return int(child)
    return None


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def catches_stops(process):
    caught = process and Path(f"/proc/{process}/status").read_text().split("SigCgt:")[1].split()[0]
    return caught and int(caught, 16) >> (signal.SIGTERM - 1) & 1


def test_a_lost_rank_ends_the_job_and_the_checkpoint_resumes(banp, launch):
    words = ("train", "--preset", "rbf-ba-pb", *TINY, "--batch", 2, "--steps", 4000, "-o", "model")
    job = launch(2, *words)
    wait_for(lambda: catches_stops(process_of_rank(job, 1)))
    os.kill(process_of_rank(job, 1), signal.SIGTERM)
    assert finish(job, succeeds=False)[1].count("--resume goes on") == 1
    assert files_of(banp) == ["rank0/model.checkpoint"]

    job = launch(2, *words, "--resume")
    wait_for(lambda: catches_stops(process_of_rank(job, 1)))
    os.kill(process_of_rank(job, 1), signal.SIGKILL)
    assert finish(job, succeeds=False)[1]  # the launcher's words, which do not always name the rank
    assert files_of(banp) == ["rank0/model.checkpoint"]

    assert "afresh" not in finish(launch(2, *words, "--resume"))[1]
    banp(*words)
    assert files_of(banp) == ["rank0/model"]
    assert (banp.folder / "rank0/model").read_bytes() == (banp.folder / "model").read_bytes()


@pytest.mark.parametrize(
    ("rows_on_rank_1", "message"),
    [(None, "rank 1: cannot read table.csv"), (400, "differ in their data")],
)
def test_a_rank_without_the_same_table_says_so(banp, launch, growth_csv, rows_on_rank_1, message):
    lines = growth_csv.read_text().splitlines(keepends=True)
    for rank, rows in enumerate([len(lines), rows_on_rank_1]):
        (banp.folder / f"rank{rank}").mkdir()
        if rows:
            banp.write(f"rank{rank}/table.csv", "".join(lines[:rows]))
    assert message in finish(launch(2, "train", "table.csv", *ROLES, "-o", "model"), succeeds=False)[1]
    assert not list(banp.folder.rglob("model*"))


def test_bad_usage_is_reported_once(launch):
    job = launch(3, "train", "--family", "rbf")
    assert finish(job, succeeds=False)[1].count("--output") == 1
    assert job.returncode == 2


@pytest.mark.parametrize("env", [(), PMIX_ALONE])
def test_a_build_without_mpi_refuses_several_processes(banp, launch, env):
    alone = shutil.copy(Banp.path, banp.folder)
    job = launch(2, "train", "--family", "rbf", "-o", "model", path=alone, env=env)
    assert "built with MPI" in finish(job, succeeds=False)[1]
    assert files_of(banp) == []


def test_reproduce_deals_out_the_missing_runs(banp, launch):
    options = ("--recipe", "paper", "--steps", 3, "--tasks", 1, "--models", ".")
    cells = ("rbf-ma-pb", "matern-ma-mc", "matern-ba-vi", "rbf-ba-pb", "periodic-ba-pb")
    alone = banp("reproduce", *cells, *options).stdout
    finish(launch(2, "reproduce", cells[0], *options))

    table, messages = finish(launch(2, "reproduce", *cells, *options))

    assert table == alone
    assert [cell in messages for cell in cells] == [False, True, True, True, True]
    assert not list(banp.folder.glob("rank1/*"))
    for path in banp.folder.glob("*.safetensors"):
        assert path.read_bytes() == (banp.folder / "rank0" / path.name).read_bytes()
    assert len(files_of(banp)) == len(cells) + 1
