"""The light install has all of Unrender's code, but only some of its libraries. This says what to do about the rest."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from unrender.errors import UnrenderError

FULL_ONLY_MODULES = {
    *("filelock", "grpc", "h5py", "lxml", "manifold3d", "matplotlib", "msgpack", "networkx", "numba", "onnx"),
    *("onnxscript", "prometheus_client", "psutil", "ray", "redis", "scipy", "tensorboardX", "torch", "trimesh"),
}


@contextmanager
def needing_full_install(subject: str, alternative: str = "") -> Iterator[None]:
    """Turns the lack of such a library into an error that names the install."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (module := (error.name or "").partition(".")[0]) not in FULL_ONLY_MODULES:
            raise
        raise UnrenderError(_advice(subject, module) + alternative) from None


def require_full_install(module: str) -> None:
    """Refuses a command at its start, if it would come to need this library. It does not import it."""
    if not find_spec(module):
        raise UnrenderError(_advice("this command", module))


def _advice(subject: str, module: str) -> str:
    remedy = "on Linux, run `pip install .` in a clone of Unrender"
    return f"{subject} needs the full install, since {module} is missing; {remedy}"
