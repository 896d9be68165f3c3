"""Models by name: `hf://OWNER/NAME[@REVISION][/PATH]` is in a repository on Hugging Face."""

import os
import re

from paddle_ops import _arguments
from paddle_ops._errors import InvalidArgumentError, MissingFileError, UnavailableError

SCHEME = "hf://"
_ADDRESS = r"hf://([^/@]+/[^/@]+)(?:@([^/]+))?(?:/(.*))?"


def locate(name: str, model: object) -> str:
    """Returns the absolute path of a model, which it first downloads if that is on the hub."""
    if isinstance(model, str) and model.startswith(SCHEME):
        return _download(model)
    return _arguments.path(name, model)


def _download(address: str) -> str:
    match = re.fullmatch(_ADDRESS, address)
    if match is None or ".." in address.split("/"):
        raise InvalidArgumentError(f"'{address}' is not hf://OWNER/NAME[@REVISION][/PATH]")
    repository, revision, inner_path = match.groups()
    try:
        import huggingface_hub
    except ImportError as error:
        raise UnavailableError(f"'{address}' needs: pip install huggingface_hub") from error
    try:
        folder = huggingface_hub.snapshot_download(repository, revision=revision)
    # The client's exceptions share no base, and their classes differ between its releases.
    except Exception as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        kind = MissingFileError if status == 404 else UnavailableError
        raise kind(f"cannot download '{address}': {error}") from error
    return os.path.join(folder, inner_path) if inner_path else str(folder)
