"""A waiting line in which projects take turns, for requests and for webhooks."""

from collections import Counter, deque
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Line(Generic[Item]):
    """The project with the fewest items under way goes next. Of equals, it is the one that waited longest.

    A project's own items keep their order.
    """

    def __init__(self, under_way: Counter[str] | None = None) -> None:
        self._under_way = Counter(under_way)
        # In the order in which the projects joined or were last served.
        self._waiting: dict[str, deque[Item]] = {}

    def join(self, project_id: str, item: Item) -> None:
        """Put an item behind its project's others."""
        self._waiting.setdefault(project_id, deque()).append(item)

    def leave(self, project_id: str, item: Item) -> None:
        """Take out an item that has not been started."""
        self._waiting[project_id].remove(item)
        if not self._waiting[project_id]:
            del self._waiting[project_id]

    def start(self, most_in_all: int, most_for_project: int) -> list[Item]:
        """Take out as many items as these limits leave room for, and count them as under way."""
        started = []
        while self._waiting and self._under_way.total() < most_in_all:
            project_id = min(self._waiting, key=lambda each: self._under_way[each])
            if self._under_way[project_id] >= most_for_project:
                break
            items = self._waiting.pop(project_id)
            started.append(items.popleft())
            self._under_way[project_id] += 1
            if items:
                self._waiting[project_id] = items
        return started

    def finish(self, project_id: str) -> None:
        """Free the place of an item that was started."""
        self._under_way[project_id] -= 1
