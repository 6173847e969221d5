"""The `rtlda` that test lines find on their path. It hands its arguments and open files to `server.py`.

It imports next to nothing, and so starts in a hundredth of a second.
"""

import _socket
import marshal
import os
import resource
import sys

READ_AT_START = ("PYTHON", "LANG", "LC_", "OPENBLAS", "OMP_")  # the server has already acted on these variables
LIMITS = (resource.RLIMIT_AS, resource.RLIMIT_DATA, resource.RLIMIT_FSIZE, resource.RLIMIT_NOFILE)


def conditions():
    """What a process cannot take over from another."""
    variables = sorted(pair for pair in os.environ.items() if pair[0].startswith(READ_AT_START))
    return repr([variables, [resource.getrlimit(limit) for limit in LIMITS]])


def open_files():
    return [number for number in map(int, os.listdir("/dev/fd")) if os.path.exists(f"/dev/fd/{number}")]


def main(address, served_conditions, real_command):
    files = open_files()
    if conditions() != served_conditions or not all(n in files and not os.isatty(n) for n in (0, 1, 2)):
        os.execv(real_command, [real_command, *sys.argv[1:]])
    connection = _socket.socket(_socket.AF_UNIX)
    connection.connect(address)
    packed = b"".join(number.to_bytes(4, sys.byteorder) for number in files)
    connection.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, packed)])
    connection.sendall(marshal.dumps((sys.argv, dict(os.environ), os.getcwd(), os.umask(0), files)))
    status = connection.recv(1)
    sys.exit(status[0] if status else "Traceback: none, for the command was killed or crashed.")
