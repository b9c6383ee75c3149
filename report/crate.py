"""A job as an RO-Crate 1.1: a zip of its files, with JSON-LD that says what made them."""

import io
import json
import zipfile
from collections.abc import Mapping
from typing import Any

from genesift.report.exports import Rows, as_csv
from genesift.report.page import render
from genesift.schemas.jobs import JobInfo
from genesift.schemas.results import JobResult

_MEDIA_TYPES = {"json": "application/json", "html": "text/html", "csv": "text/csv", "zip": "application/zip"}


def crate(
    job: JobInfo, result: JobResult, tables: Mapping[str, Rows], models: Mapping[str, bytes], server_url: str
) -> bytes:
    """Zip a job's spec, result, report, tables and models, the last by their ids.

    RO-Crate asks for the software's `url`. genesift has no home page, so that is `server_url`: the address
    of the installation that the crate came from.
    """
    files: dict[str, str | bytes] = {
        "spec.json": json.dumps(result.spec, indent=2),
        "result.json": result.model_dump_json(indent=2),
        "report.html": render(result),
        **{f"tables/{name}.csv": as_csv(rows) for name, rows in tables.items()},
        **{f"models/{model_id}.zip": content for model_id, content in models.items()},
    }
    metadata = _metadata(job, result, list(files), server_url)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ro-crate-metadata.json", json.dumps(metadata, indent=2))
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _metadata(job: JobInfo, result: JobResult, names: list[str], server_url: str) -> dict[str, Any]:
    times = job.model_dump(mode="json")
    graph = [
        {
            "@id": "ro-crate-metadata.json",
            "@type": "CreativeWork",
            "conformsTo": {"@id": "https://w3id.org/ro/crate/1.1"},
            "about": {"@id": "./"},
        },
        {
            "@id": "./",
            "@type": "Dataset",
            "identifier": job.id,
            "name": f"Gene panel for {result.data.name}",
            "description": result.recommendation.verdict.text,
            "datePublished": times["finished_at"],
            "license": "As for the data set that it was made from",
            "keywords": job.tags,
            "hasPart": [{"@id": name} for name in names],
            "mentions": {"@id": "#job"},
        },
        {
            "@id": "#job",
            "@type": "CreateAction",
            "name": job.external_id or job.id,
            "startTime": times["started_at"],
            "endTime": times["finished_at"],
            "instrument": {"@id": "#genesift"},
            "object": [{"@id": "#data"}, {"@id": names[0]}],
            "result": [{"@id": name} for name in names[1:]],
        },
        {
            "@id": "#genesift",
            "@type": "SoftwareApplication",
            "name": "genesift",
            "url": server_url,
            "version": result.provenance.versions["genesift"],
        },
        {
            "@id": "#data",
            "@type": "CreativeWork",
            "name": result.data.name,
            "identifier": f"sha256:{result.data.content_hash}",
        },
        *(
            {
                "@id": name,
                "@type": "File",
                "name": name,
                "encodingFormat": _MEDIA_TYPES[name.rpartition(".")[2]],
            }
            for name in names
        ),
    ]
    return {"@context": "https://w3id.org/ro/crate/1.1/context", "@graph": graph}
