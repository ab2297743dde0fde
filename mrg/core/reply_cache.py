"""The replies of a model, on disk, so that an interrupted job resumes."""

import hashlib
import json
import re

from mrg.core.files import cache_folder, make_private_folder, write_json

REPLIES = "replies"


class ReplyCache:
    """One model's replies, each in a private file that is named by a hash of its request. No request is stored.

    `mrg cache` lists and clears it. Use it only after `begin_job`.
    """

    def __init__(self, model: str) -> None:
        self._folder = cache_folder() / REPLIES / re.sub(r"\W+", "-", model)[-60:]

    @staticmethod
    def key(request: object) -> str:
        """Hash all that decides a reply, given as JSON values."""
        return hashlib.sha256(json.dumps(request).encode()).hexdigest()

    def get(self, key: str) -> str | None:
        """Return a reply. None if there is none, or its file is damaged."""
        try:
            reply = json.loads((self._folder / key).read_bytes())
        except (OSError, ValueError):
            return None
        return reply if isinstance(reply, str) else None

    def put(self, key: str, reply: str) -> None:
        """Store a reply. Threads and processes may do so at once."""
        make_private_folder(self._folder)
        write_json(self._folder / key, reply)
