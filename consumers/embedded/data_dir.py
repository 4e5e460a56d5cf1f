"""What querygram keeps in `data_dir`."""

import hashlib
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from consumers.embedded.redis_server import embedded_redis
from stream.core.errors import QuerygramError
from stream.core.settings import Settings
from stream.store.backups import FileBackup
from stream.store.connection import address_of


def kept_secret(settings: Settings, name: str) -> str | None:
    """The setting if it is given, or else the secret that `run` has kept."""
    path = Path(settings.data_dir, name)
    given: str | None = getattr(settings, name)
    return given or (path.read_text().strip() if path.exists() else None)


def made_secret(settings: Settings, name: str) -> str:
    if secret := kept_secret(settings, name):
        return secret
    folder = _folder(settings)
    # Linked into place, so that commands that start together agree on one secret.
    with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
        draft.write(secrets.token_hex(24) + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, folder / name)
    return made_secret(settings, name)


def file_backup(settings: Settings) -> FileBackup:
    """Each Redis has its own, so that one folder can serve several."""
    name = "rules.jsonl"
    if settings.redis_url:
        digest = hashlib.sha256(address_of(settings.redis_url).encode()).hexdigest()
        name = f"rules-{digest[:12]}.jsonl"
    return FileBackup(Path(settings.data_dir, name))


def has_embedded_store(settings: Settings) -> bool:
    return Path(settings.data_dir, "redis").is_dir()


@contextmanager
def redis_url_of(settings: Settings) -> Iterator[str]:
    """The given Redis, or else the embedded one."""
    if settings.redis_url:
        yield settings.redis_url
    else:
        with embedded_redis(_folder(settings) / "redis") as url:
            yield url


def _folder(settings: Settings) -> Path:
    folder = Path(settings.data_dir)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise QuerygramError(f"can't use {folder} as data_dir: {error.strerror}") from None
    return folder
