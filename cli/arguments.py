"""The arguments of every subcommand."""

import argparse
from pathlib import Path


def parser() -> argparse.ArgumentParser:
    whole = argparse.ArgumentParser(
        prog="genesift", description="Small gene panels, with accuracies that hold on new samples."
    )
    commands = whole.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, has_workers: bool = True) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if has_workers:
            help = "worker processes (default: one per core that it may use)"
            subparser.add_argument("--workers", type=_count, metavar="N", help=help)
        return subparser

    demo = command("demo", "run the main job on a bundled leukaemia data set")
    demo.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        default=Path("genesift-demo"),
        help="where to write the results (default: %(default)s)",
    )

    run = command("run", "run a job on a file, on the server at GENESIFT_URL or else on a private one")
    _add_upload_arguments(run)
    run.add_argument("--out", type=Path, metavar="DIR", required=True, help="where to write the results")
    run.add_argument(
        "--pipeline",
        action="append",
        dest="pipelines",
        metavar="NAME",
        help="a preset (default: auto); repeat for more",
    )
    run.add_argument(
        "--validation", dest="kind", metavar="KIND", help="k_fold (default), leave_one_out, holdout or none"
    )
    run.add_argument("--protocol", help="honest (default), or paper to add the papers' biased figure")
    run.add_argument("--folds", type=int, metavar="N", help="folds in each repeat (default: 5)")
    run.add_argument("--repeats", type=int, metavar="N", help="repeats of the cross-validation (default: 10)")
    run.add_argument("--max-genes", type=int, metavar="N", help="the largest panel (default: 20)")
    run.add_argument("--test", type=Path, metavar="FILE", help="samples on which the models are scored once")
    run.add_argument("--test-labels", type=Path, metavar="FILE", help="their sample sheet")
    run.add_argument(
        "--permutations",
        type=int,
        metavar="N",
        help="the most shuffles of the test against chance; 0 for none",
    )
    run.add_argument(
        "--audit", action="store_true", default=None, help="measure the bias of the papers' protocol"
    )
    run.add_argument("--seed", type=int, metavar="N", help="the job's seed (default: 0)")
    run.add_argument(
        "--spec", type=Path, metavar="FILE", help="a job spec as JSON; the options above override it"
    )

    inspect = command("inspect", "say how a file would be read, with no server", has_workers=False)
    _add_upload_arguments(inspect)
    inspect.add_argument("--json", action="store_true", help="print what an upload's reply would hold")

    predict = command("predict", "call new samples with a model", has_workers=False)
    predict.add_argument(
        "model", metavar="MODEL", help="a model's file, or its id on the server at GENESIFT_URL"
    )
    _add_upload_arguments(predict)
    predict.add_argument(
        "--align", choices=["none", "cohort"], default="none", help="cohort corrects a shift, without labels"
    )
    predict.add_argument(
        "--out", type=Path, metavar="FILE", help="write here, as CSV or .xlsx, and not to the screen"
    )

    formula = command("formula", "print a linear model's formula", has_workers=False)
    formula.add_argument("model", type=Path, metavar="MODEL", help="a model's file")
    formula.add_argument(
        "--spreadsheet", type=Path, metavar="FILE", help="also write CSV that computes the calls"
    )

    serve = command("serve", "serve the HTTP API, with local workers unless GENESIFT_BROKER_URL is set")
    serve.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    serve.add_argument("--port", type=int, default=8000, help="the port (default: %(default)s)")
    _add_data_dir(serve)

    command("worker", "run a Celery worker for the server that has the same GENESIFT_* settings")
    command("compile", "compile the kernels now, so that no job waits for that", has_workers=False)
    _add_job_actions(
        command("jobs", "list, show, cancel or download the jobs at GENESIFT_URL", has_workers=False)
    )
    _add_key_actions(command("keys", "make, list or revoke a server's API keys", has_workers=False))
    for name, summary in (
        ("backup", "write all of a server's data to one file"),
        ("restore", "fill a new server from a backup"),
    ):
        saving = command(name, summary, has_workers=False)
        saving.add_argument("file", type=Path, metavar="FILE", help="the backup, a zip")
        _add_data_dir(saving)
    return whole


def _add_job_actions(jobs: argparse.ArgumentParser) -> None:
    actions = jobs.add_subparsers(dest="action", required=True)
    for name in ("list", "show", "cancel", "download"):
        action = actions.add_parser(name)
        action.add_argument("--json", action="store_true", help="print JSON, for programs")
        if name == "list":
            for option in ("--state", "--dataset-id", "--external-id"):
                action.add_argument(option, help="only the jobs with this")
            action.add_argument("--tag", action="append", help="only the jobs with this; repeat for several")
            action.add_argument(
                "--limit", type=_count, default=50, metavar="N", help="the newest N (default: 50)"
            )
        else:
            action.add_argument("job_id", metavar="JOB")
        if name == "download":
            action.add_argument(
                "--out", type=Path, metavar="DIR", required=True, help="where to write the results"
            )


def _add_key_actions(keys: argparse.ArgumentParser) -> None:
    actions = keys.add_subparsers(dest="action", required=True)
    create, listing, revoke = map(actions.add_parser, ("create", "list", "revoke"))
    create.add_argument("name", metavar="NAME", help="who or what the key is for")
    create.add_argument("--project", default="default", help="made if it is new (default: %(default)s)")
    create.add_argument(
        "--role", choices=["read", "write", "admin"], default="write", help="(default: %(default)s)"
    )
    revoke.add_argument("key_id", metavar="KEY_ID")
    for action in (create, listing, revoke):
        _add_data_dir(action)


def _add_data_dir(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--data-dir", type=Path, metavar="DIR", help="where data sets, jobs and the key are kept"
    )


def _add_upload_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "file", type=Path, metavar="FILE", help="the matrix, in any format that genesift reads"
    )
    command.add_argument("--labels", type=Path, metavar="FILE", help="a sample sheet")
    command.add_argument("--features", type=Path, metavar="FILE", help="a table of gene symbols by id")
    command.add_argument("--worksheet", metavar="NAME", help="of a workbook (default: the first large one)")
    command.add_argument("--label-column", metavar="NAME", help="the column that holds the classes")
    command.add_argument(
        "--orientation", help="samples_in_rows or samples_in_columns (default: by the evidence)"
    )
    command.add_argument(
        "--scale", help="counts, tpm, intensity, log, categorical or mixed (default: by the values)"
    )


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)
