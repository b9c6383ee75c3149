"""Related samples stay in one fold and out of the test set, however they show."""

import numpy as np
import pytest

from tests.support.data import expression, expression_frame, frame, relatives
from tests.support.jobs import run

PATIENTS = np.arange(40) // 2


def with_sheet(service, table, **columns):
    sheet = table[["sample", "class"]].assign(**columns).set_index("sample")
    return service.client.upload(table.drop(columns="class").set_index("sample"), sheet)


def grouped(dataset, **spec):
    return dataset.run(["anova-lda"], **spec).wait(progress=False)


def test_noise_from_pairs_with_no_id_is_at_chance_and_the_pairs_are_listed(service):
    dataset = service.upload(relatives())
    result = grouped(dataset)
    assert result.recommendation.verdict.code == "not_shown_to_beat_chance"
    assert result.data.related_samples == [[f"s{row:03}", f"s{row + 1:03}"] for row in range(0, 40, 2)]
    assert grouped(dataset, group_column=False).recommendation.verdict.is_pass


@pytest.mark.parametrize(("each", "shared"), [(2, 0.35), (3, 0.5), (4, 0.9)])
def test_the_values_alone_show_faint_pairs_and_larger_sets(service, each, shared):
    table = relatives(12, each, shared, n_genes=1000)
    assert grouped(service.upload(table)).data.n_groups == 12


def test_barcodes_group_samples_whose_values_are_unalike(service):
    ids = [f"TCGA-ZZ-{9000 + patient}-01{'AB'[row % 2]}" for row, patient in enumerate(PATIENTS)]
    table = relatives(shared=0)
    assert grouped(service.upload(table.assign(sample=ids))).data.n_groups == 20
    assert (
        grouped(with_sheet(service, table, aliquot=[each.replace("-", ".") for each in ids])).data.n_groups
        == 20
    )


def test_a_column_or_a_part_of_the_ids_groups_samples_too_faintly_related_for_the_values_alone(service):
    table = relatives(shared=0.15)[1:]
    assert grouped(service.upload(table)).data.n_groups == 39
    by_column = grouped(with_sheet(service, table, pair=PATIENTS[1:]))
    assert (by_column.data.n_groups, by_column.data.group_columns) == (20, ["pair"])
    ids = [f"K{patient}{'ab'[row % 2]}" for row, patient in enumerate(PATIENTS)]
    assert grouped(service.upload(table.assign(sample=ids[1:]))).data.n_groups == 20


def test_a_stage_an_age_and_a_well_are_no_subjects(service):
    rng = np.random.default_rng(0)
    columns = {"pT": rng.integers(1, 5, 60), "age": rng.integers(40, 75, 60), "well": np.arange(60) % 30}
    result = grouped(with_sheet(service, expression_frame(sizes=(30, 30)), **columns))
    assert (result.data.n_groups, result.recommendation.verdict.code) == (60, "better_than_chance")


def test_a_stated_column_is_never_undone_and_a_few_large_subjects_are_found(service):
    stage = np.resize([1, 2, 3, 4, 4], 60)
    dataset = with_sheet(service, expression_frame(sizes=(30, 30)), pT=stage)
    assert grouped(dataset, group_column="pT").data.n_groups == 4
    assert grouped(with_sheet(service, relatives(4, 10), mouse=np.arange(40) // 10)).data.n_groups == 4


def test_tight_subtypes_and_rare_classes_stay_ungrouped(service):
    rng = np.random.default_rng(0)
    subtype = np.repeat(np.arange(8), [14, 12, 9, 7, 6, 5, 3, 2])
    X = 300 * np.exp((2 * rng.normal(size=(8, 500))[subtype] + rng.normal(size=(58, 500))) / 4)
    y = np.select([subtype == 7, subtype == 6], [3, 2], subtype % 2)
    assert grouped(service.upload(frame(X, y))).data.n_groups == 58


def test_a_number_is_one_patient_and_one_class_however_it_is_written(service):
    X, y = expression(sizes=(20, 20), effect=0)
    training = frame(X, y).assign(patient=[f"{row:02}" for row in range(40)])
    training["class"] = [f"{label}.0" if row % 3 else str(label) for row, label in enumerate(y)]
    test = expression_frame(sizes=(20, 20), seed=1).assign(patient=[f"{row}.0" for row in range(40)])
    test["class"] = y
    result = run(service, training, ["anova-lda"], test_dataset_id=service.upload(test).id)
    assert (len(result.data.classes), len(result.data.test.left_out)) == (2, 40)


def test_training_patients_are_found_in_a_shifted_test_set_by_their_values(service):
    table = relatives(n_patients=30, n_genes=500)
    strangers = expression_frame(sizes=(10, 10), n_genes=500, effect=0, seed=5)
    test = frame(
        np.vstack([table.iloc[1:30:2, 2:], strangers.iloc[:, 2:]]),
        np.concatenate([np.arange(15) % 2, np.repeat([0, 1], 10)]),
    ).assign(sample=[f"t{row:02}" for row in range(35)])
    test.iloc[:, 2:] *= np.random.default_rng(1).lognormal(0, 0.5, 500)
    result = run(service, table[::2], ["anova-lda"], test_dataset_id=service.upload(test).id)
    assert result.data.test.left_out == {f"t{row:02}": f"s{2 * row:03}" for row in range(15)}


def test_ids_show_patients_with_too_many_samples_for_the_values_alone(service):
    ids = [f"P{row // 5:02}_rep{row % 5}" for row in range(60)]
    assert grouped(service.upload(relatives(12, 5).assign(sample=ids))).data.n_groups == 12


def test_substages_that_give_the_class_are_no_patients_and_a_rare_subtype_is_no_pair(service):
    stages = np.repeat(["1a", "1b", "1c", "2a", "2b", "3a", "3b", "4"], [4, 3, 5, 3, 4, 5, 4, 2])
    table = expression_frame(sizes=(15, 15), n_genes=500)
    table.iloc[:2, 2:] *= np.random.default_rng(0).lognormal(0, 0.5, 500)
    assert grouped(with_sheet(service, table, pT=stages)).data.n_groups == 30


def test_a_test_set_loses_its_copies_of_few_features_and_not_its_like_wells(service):
    training, test = (expression_frame((15, 15), n_genes=8, effect=0, seed=seed) for seed in (0, 1))
    test.iloc[:4, 2:] = training.iloc[:4, 2:]
    wells = [f"W{row}" for row in range(30)]
    result = grouped(
        with_sheet(service, training, well=wells), test_dataset_id=with_sheet(service, test, well=wells).id
    )
    assert result.data.test.left_out == {f"s{row:03}": f"s{row:03}" for row in range(4)}


def test_many_replicates_are_found_if_nearly_equal_or_as_tight_as_the_small_sets(service):
    assert grouped(service.upload(relatives(n_patients=10, each=7, shared=0.97))).data.n_groups == 10
    table = relatives(n_patients=16, each=8, shared=0.8)
    uneven = table[np.arange(128) % 8 <= np.arange(128) // 16]
    assert grouped(service.upload(uneven)).data.n_groups == 16


def test_ids_that_name_a_few_tissues_are_no_subjects(service):
    rng, tissue = np.random.default_rng(0), np.arange(48) // 8
    X = 300 * np.exp((rng.normal(size=(6, 300))[tissue] + rng.normal(size=(48, 300))) / 4)
    ids = [f"{'ABC'[each // 2]}-{'TC'[each % 2]}{row}" for row, each in enumerate(tissue)]
    ids[::8] = [f"TEST-{number}" for number in range(6)]
    assert grouped(service.upload(frame(X, tissue // 2).assign(sample=ids))).data.n_groups == 48
