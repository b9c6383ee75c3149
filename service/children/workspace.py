"""What a function is given when it runs in a child process."""

from dataclasses import dataclass
from pathlib import Path

from genesift.report.exports import Rows, as_csv
from genesift.schemas.settings import Settings
from genesift.service import scratch
from genesift.store.files import FileStore
from genesift.store.project import Project

REPLY = "reply"


@dataclass(frozen=True)
class Workspace:
    """The caller's project, the file store, and a folder that lasts as long as the request.

    The folder holds the files that came with the request, each named for its field.
    """

    settings: Settings
    project: Project
    files: FileStore
    folder: Path

    @property
    def reply(self) -> Path:
        """Where to write the body of the reply, which the server then streams to the caller."""
        return self.folder / REPLY

    def reply_with(self, content: str | bytes) -> None:
        """Write the whole body of the reply."""
        with scratch.naming_faults():
            self.reply.write_bytes(content.encode() if isinstance(content, str) else content)

    def reply_with_csv(self, rows: Rows) -> None:
        """Write a table as the body of the reply, a row at a time."""
        with scratch.naming_faults(), self.reply.open("w", encoding="utf-8", newline="") as file:
            file.writelines(as_csv([row]) for row in rows)
