"""A crowd of scripted annotators on the real server, on loopback. It takes about seven minutes.

python -m benchmarks.load              one alone, then 200 who arrive and work, then a search too
python -m benchmarks.load --memory     the server's memory over 10,000 actions

The model worker executes what they submit, and shares the machine, as these clients do.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.load.background import await_worker, begin_search
from benchmarks.load.baseline import BASELINE, cpu_of_commit
from benchmarks.load.crowd import Crowd, Phase
from study import Workspace, study_report
from study.jobs.batch_jobs import list_jobs
from tests.rig.annotator import STUDY, invite_annotators, lost_and_doubled, steps_stored
from tests.rig.server import Server

SHARE_OF_BASELINE_CPU = 1 / 5
TIMES_ALONE = 5
SECONDS_TO_CATCH_UP = 60


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def show(name: str, phase: Phase, alone: Phase) -> None:
    times = phase.wait(95) / alone.wait(95)
    cells = [name, f"{len(phase.waits):,}", *(f"{phase.wait(at):.1f} ms" for at in (50, 95, 100))]
    cells += ["" if phase is alone else f"{times:.1f} ({verdict(times <= TIMES_ALONE)})"]
    print(f"| {' | '.join(cells)} | {phase.cpu:.1f} ms |", flush=True)


def measure(crowd: Crowd, workspace: Workspace, folder: Path, options: argparse.Namespace) -> None:
    first = crowd.one_alone(options.seconds / 3, lambda: await_worker(workspace, 600))
    print("| Annotators | Actions | Median | p95 | Worst | p95 over alone | Server CPU an action |")
    show("One alone", first, first)
    steps, start, count = steps_stored(workspace), time.monotonic(), options.annotators
    show(f"{count}, as they arrive", crowd.arrive(options.seconds), first)
    show(f"{count} at work", at_work := crowd.work(options.seconds), first)
    waited = await_worker(workspace, SECONDS_TO_CATCH_UP)
    pace = (steps_stored(workspace) - steps) / (time.monotonic() - start)
    pending, submitted = study_report(workspace, STUDY)["pending"], crowd.submitted
    if options.search:
        begin_search(workspace, folder)
        show(f"{count}, while a search runs", crowd.work(options.seconds), first)
    print(f"a page opened in {crowd.opening.wait(50):.0f} ms, p95 {crowd.opening.wait(95):.0f} ms")
    print(f"the worker wrote {pace:.1f} steps a second; of {submitted:,} answers", end=" ")
    outcome = verdict(not pending) if submitted else "too short a run to tell"
    print(f"{pending} were pending {waited:.0f} s after the last ({outcome})")
    for job in list_jobs(workspace):
        print(f"the search is {job.state}, with {job.done} of {job.total} documents done")
    if options.baseline:
        share = at_work.cpu / options.baseline
        print(f"{options.against} takes {options.baseline:.1f} ms of server CPU an action", end="")
        print(f"; at work this takes {share:.2f} of it ({verdict(share <= SHARE_OF_BASELINE_CPU)})")


def measure_memory(crowd: Crowd, actions: int) -> None:
    crowd.arrive(0)
    first = crowd.server.memory_info().rss
    for done in range(actions + 1):
        if done % max(actions // 10, 1) == 0:
            size = crowd.server.memory_info().rss
            print(f"{done:>6,} actions: {size / 1e6:.0f} MB, {size / first:.2f} times the start")
        if done < actions:
            crowd.people[done % len(crowd.people)].act_until_saved()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--annotators", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=60, help="of each phase")
    parser.add_argument("--search", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--against", default=BASELINE, metavar="COMMIT", help='or "" for none')
    parser.add_argument("--memory", type=int, nargs="?", const=10_000, metavar="ACTIONS")
    options = parser.parse_args()
    is_compared = options.against and not options.memory
    options.baseline = is_compared and cpu_of_commit(options.against, options.seconds)
    with TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder, "load.db"))
        queries = invite_annotators(workspace, options.annotators + (not options.memory))
        with Server(env={"SUMPROG_DB": workspace.location}) as server:
            crowd = Crowd(server.port, psutil.Process(server.process.pid), queries)
            if options.memory:
                measure_memory(crowd, options.memory)
            else:
                measure(crowd, workspace, Path(folder), options)
        lost, doubled = lost_and_doubled(workspace, crowd.everyone)
        print(f"{lost} lost, {doubled} doubled ({verdict(not (lost or doubled))})")
    raise SystemExit(bool(lost or doubled))


if __name__ == "__main__":
    main()
