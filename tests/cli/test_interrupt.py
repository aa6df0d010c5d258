"""Ctrl-C, which a terminal sends to the shell and its command alike."""

import os
import signal
import subprocess

from test_ranks import catches_stops, wait_for


def test_a_shell_loop_stops_and_the_checkpoint_is_kept(banp):
    script = 'for i in 1 2; do (echo $BASHPID; exec "$0" train --preset rbf-ba-pb --threads 1 -o m$i); done'
    options = {"cwd": banp.folder, "stdout": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen(
        ["bash", "-c", script, banp.path],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    ) as shell:
        try:
            command = int(shell.stdout.readline())
            wait_for(lambda: os.readlink(f"/proc/{command}/exe").endswith("banp") and catches_stops(command))
            os.killpg(shell.pid, signal.SIGINT)
            assert shell.wait(60) == -signal.SIGINT
        finally:
            if shell.poll() is None:
                os.killpg(shell.pid, signal.SIGKILL)
    assert os.listdir(banp.folder) == ["m1.checkpoint"]
