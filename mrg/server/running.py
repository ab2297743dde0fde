"""The socket and the web server."""

import logging
import socket
import warnings
from ipaddress import ip_address

import uvicorn

from mrg.core.errors import MrgError
from mrg.core.prediction.predictor import Predictor
from mrg.server.app import make_app
from mrg.server.settings import Settings


def listen(settings: Settings) -> socket.socket:
    """Open the server's socket."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        place = f"{settings.host}, port {settings.port}"
        raise MrgError(f"Cannot listen on {place}: {error.strerror}. Choose another --host or --port.") from error


def address(listener: socket.socket) -> str:
    """Return the address at which a browser finds the server."""
    host, port, *_ = listener.getsockname()
    if ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def web_server(predictor: Predictor, settings: Settings) -> uvicorn.Server:
    """Make the web server for a run, with logs that quote nothing of a patient."""
    # pydicom's warnings quote the header values that they are about, such as a patient's id or birth date.
    warnings.filterwarnings("ignore", module=r"pydicom\b")
    logging.getLogger("pydicom").setLevel(logging.CRITICAL)
    # No access log either, as a client may put anything in a URL.
    config = uvicorn.Config(
        make_app(predictor, settings),
        lifespan="off",
        ws="none",
        log_level="warning",
        access_log=False,
        server_header=False,
    )
    return uvicorn.Server(config)
