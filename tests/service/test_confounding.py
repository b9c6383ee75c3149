"""A column that could have given the figure is found by its values, under any heading."""

import numpy as np
import pandas as pd
import pytest

from genesift.algorithms import Model
from genesift.client import ApiError
from tests.support.data import expression_frame, noise_with_batch
from tests.support.jobs import run


def judged(service, table, **spec):
    """The columns stand in a sheet, where numbers are never taken for genes."""
    genes = table.filter(regex=r"^(sample|g\d+)$")
    sheet = table.drop(columns=genes.columns[1:])
    dataset = service.client.upload(genes.set_index("sample"), sheet.set_index("sample"))
    return dataset.run(["anova-lda"], validation={"folds": 5, "repeats": 2}, **spec).wait(progress=False)


@pytest.mark.parametrize(
    ("heading", "code"),
    [
        ("cohort", "possibly_confounded"),
        ("study", "possibly_confounded"),
        ("Kühlschrank", "possibly_confounded"),
        ("run", "confounded_with_batch"),
        ("platform", "confounded_with_batch"),
        ("scan_date", "confounded_with_batch"),
    ],
)
def test_noise_with_a_batch_is_caught_under_any_heading(service, heading, code):
    table, batch = noise_with_batch()
    recommended = judged(service, table.assign(**{heading: np.where(batch, "x", "y")})).recommendation
    assert recommended.metrics.balanced_accuracy.value > 0.8
    assert (recommended.verdict.code, repr(heading) in recommended.verdict.text) == (code, True)
    assert recommended.confounders[0].balanced_accuracy_within.value == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("pattern", ["%Y-%m-%d %H:%M", "%d/%m/%Y", "%m/%d/%Y", "%d-%b-%y", "%Y%m%d"])
def test_dates_that_never_repeat_are_screened_in_spans(service, pattern):
    table, batch = noise_with_batch()
    days = pd.Timestamp("2021-03-01") + pd.to_timedelta(400 * batch + 3 * np.arange(60), unit="D")
    said = judged(service, table.assign(when=days.strftime(pattern))).recommendation.verdict
    assert said.code == "possibly_confounded"


def test_the_spec_answers_the_question(service):
    table, batch = noise_with_batch()
    table["lot"] = batch
    assert "is 'lot' technical?" in judged(service, table).recommendation.verdict.text
    assert judged(service, table, batch_column="lot").recommendation.verdict.code == "confounded_with_batch"
    assert judged(service, table, biological_columns=["lot"]).recommendation.verdict.is_pass
    with pytest.raises(ApiError, match="biological_columns"):
        judged(service, table, biological_columns=["lots"])


def test_a_results_spec_still_screens_when_it_is_submitted_again(service):
    table, batch = noise_with_batch()
    again = service.client.submit(judged(service, table.assign(lot=batch)).spec).wait(progress=False)
    assert again.recommendation.verdict.code == "possibly_confounded"


def test_a_real_signal_passes_beside_a_grade_and_beside_a_batch(service):
    table, batch = noise_with_batch(agreement=0.8, effect=5)
    for heading in ("grade", "batch"):
        recommended = judged(service, table.assign(**{heading: batch})).recommendation
        [column] = recommended.confounders
        assert (recommended.verdict.is_pass, column.column, column.is_ruled_out) == (True, heading, True)


def test_names_of_the_class_ids_and_follow_up_are_no_confounders(service):
    table = expression_frame(sizes=(30, 30))
    is_second = table["class"] == "c1"
    sound = table.assign(
        diagnosis=np.where(is_second, "tumour", "normal"),
        stage=np.where(is_second, np.resize(["I", "II", "III"], 60), ""),
        number=np.arange(60) + 1000 * is_second,
        os_months=np.arange(60) / 3 + 50 * is_second,
    )
    result = judged(service, sound)
    assert (result.recommendation.verdict.is_pass, result.recommendation.confounders) == (True, [])
    assert any("'diagnosis' matches the classes" in note for note in result.data.notes)
    for column in ({"run": sound["diagnosis"]}, {"when": np.where(is_second, "2020-01-07", "2021-06-01")}):
        assert not judged(service, table.assign(**column)).recommendation.verdict.is_pass


def test_two_real_classes_do_not_vouch_for_a_third_in_a_batch_of_its_own(service):
    table = expression_frame(sizes=(20, 20, 20), effect=3)
    table["batch"] = np.where(table["class"] == "c2", "late", "early")
    assert judged(service, table).recommendation.verdict.code == "confounded_with_batch"


def test_a_test_set_is_screened_too_and_every_model_carries_its_own_verdict(service, tmp_path):
    table, batch = noise_with_batch(size=120)
    table = table.assign(lot=np.where(batch, "x", "y"), split=np.resize(["train", "test", "train"], 120))
    sheet = table[["sample", "class", "lot", "split"]].set_index("sample")
    dataset = service.client.upload(table.drop(columns=sheet.columns).set_index("sample"), sheet)
    result = dataset.run(["anova-lda", "anova-knn"], split_column="split").wait(progress=False)
    assert result.recommendation.basis == "test_set"
    for pipeline in result.pipelines:
        service.client.model(pipeline.model_id).save(tmp_path / "model.zip")
        assert Model.load(tmp_path / "model.zip").verdict.code == "possibly_confounded"


def test_many_idle_columns_spoil_nothing(service):
    rng = np.random.default_rng(0)
    idle = {f"item {number}": rng.choice(list("abcd")[: 2 + number % 3], 40) for number in range(60)}
    table = pd.concat([expression_frame(sizes=(20, 20), effect=1.5), pd.DataFrame(idle)], axis=1)
    assert run(service, table, ["anova-lda"]).recommendation.verdict.is_pass


def test_noise_in_which_one_class_is_brighter_all_over_is_confounded(service):
    table = expression_frame(sizes=(20, 20), n_genes=200, effect=0)
    table.iloc[20:, 2:] *= 2.5
    said = judged(service, table).recommendation.verdict
    assert (said.code, "'overall level' alone" in said.text) == ("confounded_with_batch", True)
    assert judged(service, table, biological_columns=["overall level"]).recommendation.verdict.is_pass


@pytest.mark.parametrize(
    ("heading", "written"),
    [
        ("when", lambda days: 43831 + 2 * days),
        ("when", lambda days: (pd.Timestamp("2020") + pd.to_timedelta(days, "D")).strftime("%Y%m%d")),
        ("when", lambda days: (pd.Timestamp("2020") + pd.to_timedelta(days // 3, "D")).strftime("%d%b%Y")),
        ("scan_date", lambda days: (pd.Timestamp("2020") + pd.to_timedelta(days // 3, "D")).strftime("%F")),
    ],
)
def test_drift_is_caught_where_dates_look_like_ids_or_like_subjects(service, heading, written):
    table, days, rng = expression_frame((30, 30), 300, effect=0), np.arange(60), np.random.default_rng(0)
    table.iloc[:, 2:] *= rng.lognormal(0, 0.3, (20, 300))[days // 3]
    table.iloc[:, 2:42] *= np.exp(days / 30)[:, None]
    said = judged(service, table.assign(**{heading: written(days)})).recommendation.verdict
    assert (said.is_pass, repr(heading) in said.text) == (False, True)


def test_a_test_set_clears_a_column_only_by_its_own_values(service):
    def with_lots(table, lots):
        sheet = table[["sample", "class"]].assign(lot=lots).set_index("sample")
        return service.client.upload(table.drop(columns="class").set_index("sample"), sheet)

    def code(training, test):
        job = training.run(["anova-lda"], test_dataset_id=test.id, validation={"repeats": 1})
        return job.wait(progress=False).recommendation.verdict.code

    table, batch = noise_with_batch()
    test, _ = noise_with_batch(agreement=0.99, size=24, seed=1)
    test, training = test[1:], with_lots(table, np.where(batch, "x", "y"))
    for lots in (np.where(test["class"] == "c1", "x", "y"), ""):
        assert code(training, with_lots(test, lots)) == "possibly_confounded"
    real, other = expression_frame((15, 15), effect=3), expression_frame((15, 15), effect=3, seed=1)
    nested = with_lots(real, np.repeat(list("abcdef"), 5))
    assert code(nested, with_lots(other, "new")) == "better_than_chance"
