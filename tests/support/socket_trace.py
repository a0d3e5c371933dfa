"""Records with strace every address that a run's processes try to use, whether or not the attempt succeeds."""

import re
from ipaddress import ip_address
from typing import NamedTuple

_CALL = re.compile(r'(bind|connect|sendto|sendmsg)\(.*?htons\((\d+)\).*?inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"')
_DNS_PORT = "53"


class SocketUse(NamedTuple):
    call: str
    port: str
    address: str

    @property
    def stays_on_the_machine(self):
        return ip_address(self.address.removeprefix("::ffff:")).is_loopback and self.port != _DNS_PORT


def strace_prefix(trace_file):
    return ["strace", "-fqq", "--seccomp-bpf", "--trace=bind,connect,sendto,sendmsg", "-o", str(trace_file)]


def assert_loopback_only(trace_file):
    lines = [line for line in trace_file.read_text().splitlines() if "sa_family=AF_INET" in line]
    uses = {SocketUse(*match.groups()) for line in lines if (match := _CALL.search(line))}
    assert len([use for use in uses if use.call == "bind"]) > 3
    assert len([use for use in uses if use.call == "connect"]) > 5
    outside = [use for use in uses if not use.stays_on_the_machine]
    assert outside == [], outside
