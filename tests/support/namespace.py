"""Moves the test process, and so all that it starts, into a network of its own that has loopback and nothing else."""

import ctypes
import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

CLONE_NEWUSER, CLONE_NEWNET = 0x10000000, 0x40000000
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
INHERITED = "UNRENDER_TEST_NAMESPACE"
"""Tells pytest's workers that their parent has moved already."""


def current():
    return str(Path("/proc/self/ns/net").readlink())


def enter():
    """False where the system does not allow it. It must run before any thread starts."""
    if sys.platform != "linux":
        return False
    if os.environ.get(INHERITED) == current():
        return True
    unshare, uid, gid = ctypes.CDLL(None).unshare, os.getuid(), os.getgid()
    try:
        if unshare(CLONE_NEWNET) != 0:
            # Some systems grant a user namespace but no rights in it, and there is no way back. So try in a child.
            if os.system("unshare -rn true 2>/dev/null") or unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0:
                return False
            for name, text in (("setgroups", "deny"), ("uid_map", f"0 {uid} 1"), ("gid_map", f"0 {gid} 1")):
                Path("/proc/self", name).write_text(text)
        with socket.socket() as control:
            fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    except OSError:
        return False
    os.environ[INHERITED] = current()
    return True


ENTERED = enter()
