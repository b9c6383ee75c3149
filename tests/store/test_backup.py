"""Backups of a store that changes or has lost files, and backups that are damaged."""

import zipfile
from contextlib import closing

import pytest

from genesift.cli.main import main
from genesift.schemas.datasets import Naming, Reading
from genesift.schemas.pages import Paging
from genesift.schemas.settings import Settings
from genesift.service.examples import EXAMPLES
from genesift.store import trash
from genesift.store.backup import back_up
from genesift.store.database import Database
from genesift.store.deletion import Doomed
from genesift.store.files import FileStore
from genesift.store.project import Project
from genesift.store.tables import new_id

on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def add_dataset(project, files):
    dataset_id = new_id("data")
    for name in files.kept_under(f"datasets/{dataset_id}"):
        files.write(name, name.encode() * 50)
    project.add_dataset(dataset_id, Naming(name="any"), Reading(**EXAMPLES["DatasetInfo"][0]))
    return dataset_id


def restored(backup, caller):
    """Restore into a new folder, and give the ids of the data sets and the names of their files by id."""
    folder = backup.with_name("restored")
    main(["restore", str(backup), "--data-dir", str(folder)])
    with closing(Database(Settings(data_dir=folder))) as database:
        ids = {dataset.id for dataset in Project(database, caller).datasets(Paging()).items}
    return ids, {each.name: len(list(each.iterdir())) for each in (folder / "files/datasets").iterdir()}


@pytest.mark.xdist_group("recovery")
def test_a_backup_is_whole_though_data_sets_come_and_go_under_it(database, project, s3, tmp_path):
    files = FileStore(Settings(storage_url=s3.url))
    alive = [add_dataset(project, files) for _ in range(10)]
    deleted = []

    def delete_what_is_being_read(method, path, _):
        for dataset_id in alive:
            if method == "HEAD" and f"{dataset_id}/samples.json" in path and len(deleted) < 8:
                alive.remove(dataset_id)
                deleted.append(dataset_id)
                project.delete(Doomed(datasets=[dataset_id]), force=False)
                trash.empty(database, files)
                alive.append(add_dataset(project, files))
                break

    s3.fault = delete_what_is_being_read
    assert not back_up(database, files, tmp_path / "backup.zip").lost
    assert len(deleted) == 8
    assert restored(tmp_path / "backup.zip", project.caller) == (set(alive), dict.fromkeys(alive, 3))


@on_sqlite
def test_a_backup_names_a_lost_file_and_holds_the_rest(project, tmp_path, capsys):
    files = FileStore(Settings(data_dir=tmp_path))
    whole, harmed = (add_dataset(project, files) for _ in range(2))
    lost = f"datasets/{harmed}/values.npy"
    (tmp_path / "files" / lost).unlink()
    main(["backup", str(tmp_path / "backup.zip"), "--data-dir", str(tmp_path)])
    assert lost in capsys.readouterr().err
    assert restored(tmp_path / "backup.zip", project.caller) == ({whole, harmed}, {whole: 3, harmed: 2})
    assert lost in capsys.readouterr().err


@on_sqlite
def test_backups_that_lack_a_file_overwrite_no_earlier_one(project, tmp_path, capsys):
    dataset_id = add_dataset(project, FileStore(Settings(data_dir=tmp_path)))
    command = ["backup", str(tmp_path / "backup.zip"), "--data-dir", str(tmp_path)]
    main(command)
    main(command)
    assert not list(tmp_path.glob("*earlier*"))
    whole = (tmp_path / "backup.zip").read_bytes()

    (tmp_path / f"files/datasets/{dataset_id}/values.npy").unlink()
    for number in (1, 2):
        main(command)
        warning = capsys.readouterr().err
        assert "First check the store" in warning
        assert f"backup.earlier-{number}.zip" in warning
    assert (tmp_path / "backup.earlier-1.zip").read_bytes() == whole


@on_sqlite
@pytest.mark.xdist_group("recovery")
def test_a_backup_of_the_wrong_store_fails_and_keeps_its_target(project, s3, tmp_path, monkeypatch):
    add_dataset(project, FileStore(Settings(storage_url=s3.url)))
    backup = tmp_path / "backup.zip"
    backup.write_bytes(b"the earlier backup")
    monkeypatch.setenv("GENESIFT_STORAGE_URL", f"{s3.url}-typo")
    with pytest.raises(SystemExit, match="none of the 3 files"):
        main(["backup", str(backup), "--data-dir", str(tmp_path)])
    assert list(tmp_path.glob("backup*")) == [backup]
    assert backup.read_bytes() == b"the earlier backup"


def cut_short(backup):
    backup.write_bytes(backup.read_bytes()[:-100])


def garble(backup):
    with zipfile.ZipFile(backup) as archive:
        member = archive.getinfo("tables/datasets.jsonl")
    with backup.open("r+b") as file:
        file.seek(member.header_offset + 30 + len(member.filename) + 20)
        file.write(b"\xff" * 40)


def replacing(name, content):
    def rewrite(backup):
        with zipfile.ZipFile(backup) as archive:
            members = {each: archive.read(each) for each in archive.namelist()} | {name: content}
        with zipfile.ZipFile(backup, "w") as archive:
            for each, data in members.items():
                archive.writestr(each, data)

    return rewrite


@on_sqlite
@pytest.mark.parametrize(
    "damage",
    [
        cut_short,
        garble,
        replacing("backup.json", "{}"),
        replacing("tables/datasets.jsonl", '{"id": '),
        replacing("tables/projects.jsonl", ""),
    ],
)
def test_a_damaged_backup_is_refused_plainly_and_leaves_room_for_a_whole_one(
    database, project, tmp_path, damage
):
    files = FileStore(Settings(data_dir=tmp_path))
    dataset_id = add_dataset(project, files)
    backup = tmp_path / "backup.zip"
    back_up(database, files, backup)
    whole = backup.read_bytes()
    damage(backup)
    with pytest.raises(SystemExit, match="is damaged"):
        restored(backup, project.caller)
    backup.write_bytes(whole)
    assert restored(backup, project.caller) == ({dataset_id}, {dataset_id: 3})
