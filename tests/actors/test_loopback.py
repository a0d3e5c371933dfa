import re
from ipaddress import ip_address

import pytest

from benchmarks.runs import Run
from tests.support.helpers import TINY

ADDRESS = re.compile(r'(bind|connect|sendto|sendmsg)\(.*?htons\((\d+)\).*?inet_(?:addr\(|pton\(AF_INET6, )"([^"]+)"')


@pytest.mark.ray
@pytest.mark.needs("strace")
def test_a_local_run_binds_and_connects_to_loopback_only(tmp_path):
    """It records attempts, so it holds whether or not they could succeed. Two ranks bring gloo's sockets in."""
    strace = ["strace", "-fqq", "--seccomp-bpf", "--trace=bind,connect,sendto,sendmsg", "-o", str(tmp_path / "calls")]
    with Run(tmp_path / "run", "local.yaml", *TINY, "learner.ranks=2", "schedule.steps=30", prefix=strace) as run:
        assert run.process.wait(300) == 0, run.output
        assert run.lines()[-1]["step"] == 30
    lines = [line for line in (tmp_path / "calls").read_text().splitlines() if "sa_family=AF_INET" in line]
    uses = {match.groups() for line in lines if (match := ADDRESS.search(line))}
    assert len([use for use in uses if use[0] == "bind"]) > 3
    assert len([use for use in uses if use[0] == "connect"]) > 5
    assert [use for use in uses if not ip_address(use[2].removeprefix("::ffff:")).is_loopback or use[1] == "53"] == []
