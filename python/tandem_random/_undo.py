"""Keeps a stream where it was when a call fails after its draw."""

from collections.abc import Callable
from typing import Any

from . import _native


class Undoing:
    _source: _native.Source

    def _finish(self, step: Callable[..., Any], *arguments: Any) -> Any:
        """Run what comes after a draw. If that fails, as for want of memory, the stream goes back."""
        try:
            return step(*arguments)
        except BaseException:
            self._source.undo()
            raise
