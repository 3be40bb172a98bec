"""The default store: one JSON-lines file a log."""

import contextlib
import errno
import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from storage import disk, journal, lines
from storage.protocol import (
    LOCK_WAIT_SECONDS,
    Changes,
    Commit,
    DamagedLog,
    Key,
    StoreBusy,
    StoreError,
    Tail,
    is_log_name,
)

SUFFIX = ".jsonl"
# A fixed set, never deleted: removing a lock file lets two processes each hold "the" lock.
LOCK_FILES = 64
_ANCHOR_BYTES = 256
_LAST_LINE_GUESS = 4096
_BINARY = getattr(os, "O_BINARY", 0)

_CAUSES = {
    errno.ENOSPC: "the disk is full",
    errno.EDQUOT: "the disk quota is used up",
    errno.EROFS: "the file system is read-only",
    errno.EACCES: "permission is denied (is it read-only?)",
    errno.EEXIST: "a file is where a directory should be",
    errno.ENOTDIR: "a file is where a directory should be",
}


class _Cursor(NamedTuple):
    """The end of what was read, with enough about the file to notice that someone has edited it."""

    inode: int
    modified: int
    length: int
    version: int
    anchor: bytes


class FileStore:
    def __init__(self, root: Path, lock_wait: float = LOCK_WAIT_SECONDS) -> None:
        self._root = root
        self._lock_wait = lock_wait
        self._locks: dict[int, FileLock] = {}

    @property
    def identity(self) -> str:
        return "files"

    def read(self, key: Key) -> list[Commit]:
        with self._explaining("read"):
            return self._tail(self._path(key), None)[0].commits

    def update(self, key: Key, decide: Callable[[Tail], Commit | None], after: object = None) -> object:
        path = self._path(key)
        with self._locked(key):
            with self._explaining("read"):
                tail, end = self._tail(path, after)
            commit = decide(tail)
            if commit is None:
                return end
            with self._explaining("write to"):
                end = self._append(path, end, commit)
            self._changed(key)
            return end

    def rewrite(self, key: Key, decide: Callable[[list[Commit]], list[Commit] | None]) -> None:
        with self._locked(key):
            commits = decide(self.read(key))
            if commits is not None:
                self._replace(key, commits)

    def remove(self, key: Key) -> None:
        with self._locked(key):
            self._replace(key, [])

    def latest(self, space: str, names: Iterable[str]) -> Iterator[tuple[str, Commit | DamagedLog]]:
        folder = f"{self._root / space}{os.sep}"
        with self._explaining("read"):
            for name in filter(is_log_name, names):
                path = folder + name + SUFFIX
                try:
                    if commit := lines.last_commit(_last_lines(path), path):
                        yield name, commit
                except FileNotFoundError:
                    continue
                except DamagedLog as damage:
                    yield name, damage
                except (PermissionError, IsADirectoryError) as error:
                    yield name, DamagedLog(f"{path} cannot be read: {error.strerror}")

    def stamps(self, space: str, names: Iterable[str] | None = None) -> dict[str, str]:
        folder = f"{self._root / space}{os.sep}"
        found = {}
        with self._explaining("read"):
            if names is None:
                files = os.listdir(folder) if os.path.isdir(folder) else []
                names = [file.removesuffix(SUFFIX) for file in files if file.endswith(SUFFIX)]
            for name in filter(is_log_name, names):
                try:
                    status = os.stat(folder + name + SUFFIX)
                except FileNotFoundError:
                    continue
                found[name] = f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}"
        return found

    def changes(self, space: str, since: object) -> Changes:
        return journal.read_changes(self._journal(space), since)

    def snapshot(self, spaces: Iterable[str]) -> Iterator[tuple[Key, list[Commit] | DamagedLog]]:
        for space in spaces:
            for name in sorted(self.stamps(space)):
                key = Key(space, name)
                try:
                    if commits := self.read(key):
                        yield key, commits
                except DamagedLog as damage:
                    yield key, damage

    def close(self) -> None:
        pass

    def _path(self, key: Key) -> Path:
        if not is_log_name(key.name):
            raise ValueError(f"not a log name: {key.name!r}")
        return self._root / key.space / (key.name + SUFFIX)

    def _journal(self, space: str) -> Path:
        return self._root / "locks" / f"{space}.changes"

    def _changed(self, key: Key) -> None:
        journal.record_change(self._journal(key.space), key.name)

    @contextlib.contextmanager
    def _explaining(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = _CAUSES.get(error.errno or 0) or error.strerror or str(error)
            raise StoreError(f"cannot {verb} the data directory {self._root}: {cause}") from error

    @contextlib.contextmanager
    def _locked(self, key: Key) -> Iterator[None]:
        number = zlib.crc32(key.name.encode()) % LOCK_FILES
        lock = self._locks.get(number) or self._locks.setdefault(number, self._new_lock(number))
        with self._explaining("write to"):
            disk.make_private_folder(self._root / "locks")
            try:
                lock.acquire()
            except Timeout:
                raise StoreBusy(
                    f"another process has held the lock {lock.lock_file} for over {self._lock_wait:g} s. "
                    "Nothing was stored; retry, or end that process"
                ) from None
        try:
            yield
        finally:
            lock.release()

    def _new_lock(self, number: int) -> FileLock:
        return FileLock(
            self._root / "locks" / f"{number:02}.lock",
            timeout=self._lock_wait,
            mode=disk.PRIVATE_FILE,
            poll_interval=0.002,
            preserve_lock_file=True,
        )

    def _tail(self, path: Path, after: object) -> tuple[Tail, _Cursor | None]:
        try:
            with open(path, "rb") as file:
                status = os.fstat(file.fileno())
                start = _Cursor(0, 0, 0, 0, b"")
                if isinstance(after, _Cursor) and _only_grew(after, status):
                    file.seek(after.length - len(after.anchor))
                    if file.read(len(after.anchor)) == after.anchor:
                        start = after
                file.seek(start.length)
                data = file.read()
        except FileNotFoundError:
            return Tail([]), None
        commits, length = lines.parse(data, str(path), start.version)
        anchor = (start.anchor + data[:length])[-_ANCHOR_BYTES:]
        end = _Cursor(status.st_ino, status.st_mtime_ns, start.length + length, start.version + len(commits), anchor)
        return Tail(commits, end, whole=start is not after), end

    def _append(self, path: Path, end: _Cursor | None, commit: Commit) -> _Cursor:
        length, version, anchor = (end.length, end.version, end.anchor) if end else (0, 0, b"")
        data = (b"\n" if version and not anchor.endswith(b"\n") else b"") + lines.encode(commit) + b"\n"
        if not version:
            disk.make_private_folder(path.parent)
        with open(path, "ab", buffering=0, opener=disk.private_opener) as file:
            try:
                if file.tell() != length:
                    file.truncate(length)
                pending = memoryview(data)
                while pending:
                    pending = pending[file.write(pending) :]
                disk.sync(file.fileno())
                if not version:
                    disk.sync_folder(path.parent)
            except OSError:
                # The caller will be told that this failed, so it must not turn up later.
                with contextlib.suppress(OSError):
                    file.truncate(length)
                    if not version:
                        path.unlink()
                raise
            status = os.fstat(file.fileno())
        return _Cursor(status.st_ino, status.st_mtime_ns, length + len(data), version + 1, data[-_ANCHOR_BYTES:])

    def _replace(self, key: Key, commits: list[Commit]) -> None:
        path = self._path(key)
        with self._explaining("write to"):
            if commits:
                disk.make_private_folder(path.parent)
                disk.write_whole(path, b"".join(lines.encode(commit) + b"\n" for commit in commits))
            elif path.exists():
                path.unlink()
                disk.sync_folder(path.parent)
        self._changed(key)


def _only_grew(cursor: _Cursor, status: os.stat_result) -> bool:
    untouched = (status.st_size, status.st_mtime_ns) == (cursor.length, cursor.modified)
    return status.st_ino == cursor.inode and (untouched or status.st_size > cursor.length)


def _last_lines(path: str) -> bytes:
    """Enough of the end of a file to hold its last complete line."""
    descriptor = os.open(path, os.O_RDONLY | _BINARY)
    try:
        size, wanted = os.lseek(descriptor, 0, os.SEEK_END), _LAST_LINE_GUESS
        while True:
            os.lseek(descriptor, max(0, size - wanted), os.SEEK_SET)
            data = os.read(descriptor, min(size, wanted))
            if wanted >= size:
                return data
            whole_lines = data.partition(b"\n")[2]
            if whole_lines.rpartition(b"\n")[0].strip():
                return whole_lines
            wanted *= 8
    finally:
        os.close(descriptor)
