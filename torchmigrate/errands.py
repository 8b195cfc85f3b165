"""Work that a forked process does meanwhile. If it fails, whoever sent it does it instead."""

import multiprocessing
import os
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection


class Errand:
    def __init__(self, work: Callable[[], bytes]) -> None:
        self.line, reply = multiprocessing.Pipe(duplex=False)
        context = multiprocessing.get_context("fork")
        self._process = context.Process(target=self._run, args=(work, reply))
        with reply, suppress(OSError):
            self._process.start()

    def _run(self, work: Callable[[], bytes], reply: Connection) -> None:
        with suppress(BaseException):
            self.line.close()
            # An orphan must not go on holding the lock that keeps two runs apart.
            os.closerange(3, reply.fileno())
            reply.send_bytes(work())
        os._exit(0)

    def result(self) -> bytes | None:
        """Waits for it. None if it failed, or was stopped."""
        with self.line, suppress(EOFError, OSError):
            return self.line.recv_bytes()
        return None

    def stop(self) -> None:
        self.line.close()
        if self._process.is_alive():
            self._process.kill()
            self._process.join()
