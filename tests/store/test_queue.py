from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from genesift.store.queue import LeaseLost, Planned, Queue, Stage


def stage_of(n_units):
    return Stage([Planned({"number": number}, 1.0) for number in range(n_units)])


@pytest.fixture
def queue(database):
    return Queue(database, lease_seconds=600)


@pytest.fixture
def start_job(queue, new_job):
    def start_job(n_units):
        job = new_job()
        queue.start_stage(queue.claim(), stage_of(n_units))
        return job

    return start_job


def test_racing_workers_claim_each_unit_once_and_advance_once(queue, start_job):
    job = start_job(60)

    def work(_):
        claims = []
        while claim := queue.claim():
            claims.append(claim)
            if claim.task:
                queue.complete(claim, claim.task)
        return claims

    with ThreadPoolExecutor(6) as threads:
        tasks = [claim.task for claims in threads.map(work, range(6)) for claim in claims]
    assert sorted(task["number"] for task in tasks if task) == list(range(60))
    assert tasks.count(None) == 1
    assert [unit.output["number"] for unit in queue.settled(job.id)] == list(range(60))


def test_only_the_latest_claim_of_an_expired_lease_can_commit(database, queue, start_job):
    job = start_job(1)
    stale, latest = Queue(database, lease_seconds=0).claim(), queue.claim()
    assert (latest.id, queue.claim()) == (stale.id, None)
    assert not queue.renew(stale, 0.5)
    with pytest.raises(LeaseLost):
        queue.complete(stale, {"by": "stale"})
    queue.complete(latest, {"by": "latest"})
    assert [unit.output for unit in queue.settled(job.id)] == [{"by": "latest"}]


def test_a_cancelled_claim_cannot_commit_even_to_a_later_unit(queue, project, start_job):
    job = start_job(2)
    claim = queue.claim()
    assert project.cancel_job(job.id).state == "cancelled"
    assert queue.backlog() == (False, False, False)
    start_job(2)
    queue.claim()
    assert not queue.renew(claim, 0.5)
    with pytest.raises(LeaseLost):
        queue.complete(claim, {})


def test_progress_moves_within_a_unit_and_never_back(queue, project, start_job):
    job = start_job(2)
    claim = queue.claim()
    queue.renew(claim, 0.5)
    queue.renew(claim, 0.1)
    assert project.job(job.id).progress == pytest.approx(0.25, abs=0.01)


def test_a_later_job_does_not_wait_for_a_large_one(queue, start_job):
    start_job(50)
    queue.complete(queue.claim(), {})
    small = start_job(1)
    assert queue.claim().job_id == small.id


@pytest.mark.parametrize("is_same_project", [False, True])
def test_a_stream_of_small_jobs_starves_no_earlier_job(
    queue, project, new_project, new_job, start_job, is_same_project
):
    large = start_job(6)
    owner = project if is_same_project else new_project()
    for _ in range(4):
        new_job(owner)
    for _ in range(500):
        claim = queue.claim()
        if claim.task:
            queue.complete(claim, {})
        elif claim.job_id == large.id:
            break
        elif queue.settled(claim.job_id):
            queue.succeed(claim, "{}", [])
            new_job(owner)
        else:
            queue.start_stage(claim, stage_of(1))
    assert len(queue.settled(large.id)) == 6
    assert claim.job_id == large.id


def test_a_project_gets_no_more_turns_for_having_more_jobs(queue, new_project, new_job):
    only_job = new_job(new_project())
    for _ in range(10):
        new_job()
    for claim in list(iter(queue.claim, None)):
        queue.start_stage(claim, stage_of(20))
    served = Counter(queue.claim().job_id for _ in range(30))
    assert served[only_job.id] >= 14


def test_a_cancelled_job_leaves_its_project_no_debt(queue, project, new_project, new_job):
    huge = new_job()
    queue.start_stage(queue.claim(), Stage([Planned({}, 1e6)] * 2))
    queue.claim()
    project.cancel_job(huge.id)
    new_job(new_project())
    queue.start_stage(queue.claim(), stage_of(400))
    small = new_job()
    assert any(queue.claim().job_id == small.id for _ in range(400))
