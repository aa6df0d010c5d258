"""What -o may name: descriptors, links, and files that cannot be replaced."""

import os
import shlex
import socket
import subprocess

import pytest

GENERATE = ("generate", "sine", "--tasks", "2", "--points", "3")
TRAIN = ("train", "--family", "sine", "--loss", "pb", "--latent-size", "2", "--steps", "2")


def shell(banp, script):
    """Runs a script in which $BANP is the command."""
    environment = {**os.environ, "BANP": banp.path}
    subprocess.run(["sh", "-ec", script], cwd=banp.folder, env=environment, check=True, timeout=60)


@pytest.mark.parametrize("redirection", [">", ">>"])
@pytest.mark.parametrize(
    "path", ["/dev/stdout", "/dev/fd/7", "/proc/self/fd/1", "/proc/thread-self/fd/7", "link", "folder/7"]
)
def test_a_descriptor_is_written_to_where_it_stands(banp, path, redirection):
    (banp.folder / "link").symlink_to("/dev/stdout")
    (banp.folder / "folder").symlink_to("/dev/fd")
    command = f'"$BANP" {shlex.join(GENERATE)} -o {path} 7>&1'
    shell(banp, f"(echo before; {command}; echo after) {redirection} log")
    assert (banp.folder / "log").read_text() == f"before\n{banp(*GENERATE).stdout}after\n"


def test_the_descriptor_of_another_process_is_appended_to(banp):
    with open(banp.write("log", "before\n"), "a") as log:
        banp(*GENERATE, "-o", f"/proc/{os.getpid()}/fd/{log.fileno()}")
    assert (banp.folder / "log").read_text() == f"before\n{banp(*GENERATE).stdout}"


def test_a_descriptor_may_be_a_socket(banp):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        banp(*GENERATE, "-o", "/dev/stdout", stdout=theirs)
        assert ours.recv(4096).decode() == banp(*GENERATE).stdout


def test_a_descriptor_that_is_not_open_for_writing_is_refused(banp):
    with open(banp.write("kept", "kept\n")) as kept:
        for path in ["/dev/stdin", "/dev/fd/99"]:
            assert "Bad file descriptor" in banp.error(*GENERATE, "-o", path, stdin=kept)
    assert (banp.folder / "kept").read_text() == "kept\n"


def test_a_model_goes_to_a_descriptor_with_no_checkpoint_beside_it(banp):
    banp(*TRAIN, "-o", "expected")
    with open(banp.folder / "model", "wb") as model:
        banp(*TRAIN, "-o", "/dev/fd/1", stdout=model)
    assert (banp.folder / "model").read_bytes() == (banp.folder / "expected").read_bytes()


def test_links_are_followed_to_a_file_that_does_not_exist_yet(banp):
    (banp.folder / "a/b").mkdir(parents=True)
    links = {"first": "a/second", "a/second": "b/../b/target", "loop": "loop", "astray": "nowhere/target"}
    for name, target in links.items():
        (banp.folder / name).symlink_to(target)
    for _ in range(2):
        banp(*GENERATE, "-o", "first")
        assert (banp.folder / "a/b/target").read_text() == banp(*GENERATE).stdout
    assert "symbolic links" in banp.error(*GENERATE, "-o", "loop")
    assert "No such file" in banp.error(*GENERATE, "-o", "astray")
    assert all((banp.folder / name).is_symlink() for name in links)


@pytest.mark.unsanitized
@pytest.mark.parametrize("old", ["", "longer than the result\n" * 999])
def test_a_file_that_cannot_be_replaced_is_overwritten(banp, old):
    """A mount point answers a rename with EBUSY. Mounting takes privileges, so here a library answers so."""
    banp.write(
        "busy.c", "#include <errno.h>\nint rename(const char *a, const char *b) { errno = EBUSY; return -1; }"
    )
    subprocess.run(["cc", "-shared", "-fPIC", "busy.c", "-o", "busy.so"], cwd=banp.folder, check=True)
    environment = {**os.environ, "LD_PRELOAD": str(banp.folder / "busy.so")}
    mounted = banp.write("mounted", old)
    inode, words = mounted.stat().st_ino, ("generate", "sine", "--tasks", 4, "--points", 128)
    banp(*words, "-o", "mounted", env=environment)
    assert (mounted.stat().st_ino, mounted.read_text()) == (inode, banp(*words).stdout)
    assert sorted(os.listdir(banp.folder)) == ["busy.c", "busy.so", "mounted"]
