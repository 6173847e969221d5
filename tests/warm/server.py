"""Import everything once, and then run each `rtlda` of the tests in a fork, which saves most of its time.

A fork is a process of its own, with the client's files, folder and environment. So pipes and redirections are real,
and no command sees the state of another. Usage: server.py FOLDER, where it writes the client as `rtlda`.
"""

import atexit
import fcntl
import gc
import marshal
import os
import pkgutil
import select
import signal
import socket
import sys
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import client

LIBRARIES = [
    "matplotlib.backends.backend_svg",
    "matplotlib.figure",
    "pandas",
    "pyarrow.csv",
    "pyarrow.parquet",
    "rich.console",
    "rich.table",
    "scipy.linalg",
    "scipy.special",
    "threadpoolctl",
]
CLEAR_OF_SHELLS = 200  # a file number above any that a shell line uses


def import_everything():
    import rtlda_cli.core.spelling

    rtlda_cli.core.spelling.on_command_line = True  # as it is when the real command imports its modules
    for module in pkgutil.walk_packages(rtlda_cli.__path__, "rtlda_cli."):
        if module.name != "rtlda_cli.sklearn":
            import_module(module.name)
    for name in LIBRARIES:
        with suppress(ImportError):
            import_module(name)
    parse_once()
    gc.freeze()  # a collection in a fork would copy every page


def parse_once():
    """Typer loads pydantic only when it meets a value, which would be most of the time of a small command."""
    import typer

    from rtlda_cli.cli.app import build

    typer.main.get_command(build(["evaluate"])).commands["evaluate"].make_context("evaluate", ["--cv", "2"])


def write_client(folder):
    arguments = (str(folder / "socket"), client.conditions(), str(Path(sys.executable).with_name("rtlda")))
    (folder / "client.py").write_text(f"{Path(client.__file__).read_text()}\nmain{arguments!r}\n")
    (folder / "rtlda").write_text(f"#!/bin/sh\nexec '{sys.executable}' -I -S '{folder}/client.py' \"$@\"\n")
    (folder / "rtlda").chmod(0o755)


def moved_up(number):
    moved = fcntl.fcntl(number, fcntl.F_DUPFD_CLOEXEC, CLEAR_OF_SHELLS)
    os.close(number)
    return moved


def become_the_client(connection):
    received = [moved_up(number) for number in socket.recv_fds(connection, 1, 64)[1]]
    with connection.makefile("rb") as request:
        sys.argv, environment, folder, umask, numbers = marshal.load(request)
    for ours, theirs in zip(received, numbers):
        os.dup2(ours, theirs)
        os.close(ours)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    os.umask(umask)


def end_with_the_client(connection):
    connection.recv(1)
    os.kill(os.getpid(), signal.SIGTERM)


def run_command():
    """The exit status. It ends as the interpreter would, but for the slow freeing of every module."""
    from rtlda_cli.cli.main import main

    try:
        status = main()
    except SystemExit as stop:
        status = stop.code
    except BaseException:
        status = traceback.format_exc()
    if isinstance(status, str):
        print(status, file=sys.stderr)
        status = 1
    threading._shutdown()
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    return status or 0


def serve(listener):
    """Until standard input ends, as it does when the tests do."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # nobody waits for the forks
    while sys.stdin.fileno() not in select.select([listener, sys.stdin.fileno()], [], [])[0]:
        connection = socket.socket(fileno=moved_up(listener.accept()[0].detach()))
        if os.fork() == 0:
            try:
                listener.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                become_the_client(connection)
                threading.Thread(target=end_with_the_client, args=(connection,), daemon=True).start()
                connection.sendall(bytes([run_command()]))
            finally:
                os._exit(0)
        connection.close()


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    del sys.path[0]
    write_client(folder)
    import_everything()
    listening = socket.create_server(str(folder / "socket"), family=socket.AF_UNIX)
    print("ready", flush=True)
    serve(listening)
