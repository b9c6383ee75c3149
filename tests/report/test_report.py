import base64
import csv
import io
import re
import zipfile
from html import escape
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from rocrate.rocrate import ROCrate

from genesift.report.drawing import NothingToPlot
from genesift.report.page import PLOTS
from tests.support.data import expression_frame, word_frame
from tests.support.jobs import FAILING, ONCE
from tests.support.names import FORMULA, MATH, SCRIPT, awkward_frame

SWARM = {
    "name": SCRIPT,
    "steps": [{"method": "binary_pso", "population": 6, "generations": 4}, {"method": "lda"}],
}
FRONT = {
    "name": "front",
    "steps": [{"method": "pareto_panel", "max_genes": 6, "generations": 2}, {"method": "lda"}],
}


@pytest.fixture(scope="module")
def job(service):
    dataset = service.upload(awkward_frame(), name=SCRIPT)
    job = dataset.run(
        ["auto", SWARM, FRONT, "anova-pca-lda", FAILING],
        validation=ONCE,
        max_genes=6,
        audit=True,
        permutations=20,
    )
    job.wait(progress=False)
    return job


def test_the_report_has_every_plot_needs_nothing_else_and_keeps_names_as_text(job):
    page = job.report()
    assert (
        page.index(escape(job.result().recommendation.verdict.text))
        < page.index("The panel")
        < page.index("Failed.")
    )
    assert "<script" not in page
    assert not re.findall(r'(?:src|href)="(?!data:)', page)
    figures = dict(re.findall(r'base64,([^"]+)" download="(\w+).svg', page))
    assert set(figures.values()) == set(PLOTS) - {"roc_on_test", "confusion_on_test"}
    texts = set()
    for figure in figures:
        drawing = ElementTree.fromstring(base64.b64decode(figure))
        assert not drawing.findall(".//{*}script")
        texts |= {text.text for text in drawing.findall(".//{*}text")}
    assert {SCRIPT, FORMULA, MATH, f"{FORMULA}{MATH}"} <= texts


def test_the_clients_result_plots_and_shows_in_a_notebook(job):
    result = job.result()
    assert all(getattr(result, f"plot_{name}") for name in PLOTS)
    assert MATH in result.plot_heat_map("auto")._repr_svg_()
    assert escape(SCRIPT) in result._repr_html_()
    assert "<script" not in result._repr_html_()
    with pytest.raises(NothingToPlot):
        result.plot_components("auto")


def test_tables_hold_the_results_figures_and_no_formulas(job):
    result, book = job.result(), load_workbook(io.BytesIO(job.export("tables.xlsx", "auto")))
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}
    reduced = pd.DataFrame(list(book["reduced"].values)[1:], columns=next(book["reduced"].values)).set_index(
        "sample"
    )
    np.testing.assert_allclose(
        reduced[FORMULA], awkward_frame().set_index("sample").loc[reduced.index, FORMULA]
    )
    for name in book.sheetnames:
        cells = [cell for row in csv.reader(io.StringIO(job.export(f"{name}.csv").decode())) for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "@", "+"))]
    metrics = (
        pd.read_csv(io.BytesIO(job.export("metrics.csv")))
        .set_index(["pipeline", "basis", "metric"])["value"]
        .sort_index()
    )
    assert metrics["auto", "validation", "accuracy"].item() == pytest.approx(
        result["auto"].metrics.accuracy.value
    )


def test_the_reduced_matrix_of_components_is_uncorrelated_as_principal_components_are(job):
    scores = pd.read_csv(io.BytesIO(job.export("reduced.csv", "anova-pca-lda"))).iloc[:, 2:]
    assert list(scores) == job.result()["anova-pca-lda"].selected
    np.testing.assert_allclose(scores.corr(), np.eye(scores.shape[1]), atol=1e-9)


def test_the_rocrate_package_opens_the_export(job, tmp_path):
    zipfile.ZipFile(io.BytesIO(job.export("crate"))).extractall(tmp_path)
    crate = ROCrate(tmp_path)
    assert {"report.html", f"models/{job.result().recommendation.model_id}.zip"} <= {
        each.id for each in crate.data_entities
    }
    assert all((tmp_path / each.id).exists() for each in crate.data_entities)
    assert crate.get("#job")["instrument"]["name"] == "genesift"


def test_no_name_reaches_a_header(service, job):
    for path in (f"/v1/jobs/{job.id}/tables.xlsx", f"/v1/datasets/{job.info.dataset_id}/matrix"):
        assert re.fullmatch(
            r'attachment; filename="\w+\.\w+"', service.http.get(path).headers["Content-Disposition"]
        )


@pytest.mark.parametrize(
    ("table", "spec"),
    [
        (expression_frame(), {"pipelines": ["all-majority"], "validation": {"kind": "none"}}),
        (word_frame(), {"pipelines": ["rs-knn"], "validation": {"kind": "holdout"}}),
        (
            expression_frame(sizes=(16, 16)).assign(
                split=["train", "test"] * 16, batch=["a", "a", "b", "b"] * 8
            ),
            {
                "pipelines": ["anova-lda"],
                "validation": ONCE,
                "split_column": "split",
                "sweep": {"parameter": "max_genes", "values": [1, 3]},
            },
        ),
    ],
    ids=["no validation", "words", "test set and sweep"],
)
def test_any_job_has_a_report_and_tables(service, table, spec):
    job = service.upload(table).run(**spec)
    assert escape(job.wait(progress=False).recommendation.verdict.text).split("&")[0] in job.report()
    assert load_workbook(io.BytesIO(job.export("tables.xlsx")))["reduced"].max_row > 10
