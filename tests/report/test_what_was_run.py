"""The report says what was run, and keeps the test set apart from validation."""

import base64
import re
from html import unescape

import numpy as np

from tests.support.data import expression_frame
from tests.support.jobs import ONCE


def test_the_report_names_the_label_column_the_exclusions_and_the_kernel(service):
    table = expression_frame(sizes=(12, 12, 12))
    table.insert(2, "response", np.repeat(["good", "poor", "unknown"], 12))
    steps = [{"method": "anova"}, {"method": "svm", "kernel": "rbf"}]
    job = service.upload(table).run(
        [steps], label_column="response", exclude_classes=["unknown"], validation=ONCE
    )
    job.wait(progress=False)
    page = unescape(job.report())
    assert "The classes are in 'class'" not in page
    for words in ("The classes are in 'response'", "left out: 'unknown'", "(RBF) kernel", "kernel=rbf"):
        assert words in page


def test_the_test_set_and_validation_each_have_their_curve_matrix_and_wrong_calls(service):
    test = expression_frame(sizes=(15, 12), effect=0.7, seed=1).assign(
        sample=[f"t{row}" for row in range(27)]
    )
    job = service.upload(expression_frame(effect=1)).run(
        ["anova-lda"], test_dataset_id=service.upload(test).id, validation=ONCE
    )
    [pipeline] = job.wait(progress=False).pipelines
    _, on_test, in_validation = re.split("<h2>On the test set|<h2>In validation", job.report())
    labels = dict(zip(test["sample"], test["class"], strict=True))
    wrong = {
        on_test: {each.sample for each in pipeline.test.predictions if each.label != labels[each.sample]},
        in_validation: {each.sample for each in pipeline.predictions if each.predicted != [each.label]},
    }
    for section, suffix, matrix in (
        (on_test, "_on_test", pipeline.test.confusion_matrix),
        (in_validation, "", pipeline.confusion_matrix),
    ):
        figures = {name: image for image, name in re.findall(r'base64,([^"]+)" download="(\w+).svg', section)}
        drawing = base64.b64decode(figures[f"confusion{suffix}"]).decode()
        assert f"roc{suffix}" in figures
        assert all(f">{count}<" in drawing for row in matrix.counts for count in row if count)
        assert set(re.findall(r"<td>([st]\d+)</td>", section)) == wrong[section] != set()
