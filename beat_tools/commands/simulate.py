"""`beat simulate game`, `trap` and `chain`.

Work is cut into parts with seeds of their own, so results never depend on the number of workers.
"""

import math
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from beat_core.arrays import Floats
from beat_core.bayes.estimates import Estimate
from beat_core.errors import BeatError
from beat_core.game.board import Board
from beat_core.game.field import Field, load_field
from beat_core.game.settings import BALLS, EPISODES
from beat_tools.commands import show
from beat_tools.experiments.chain import simulate_chain
from beat_tools.experiments.game_lifelong import live
from beat_tools.experiments.game_runs import Runs, play_runs, pooled, solved
from beat_tools.experiments.game_training import Episodes, learned_method, play_training
from beat_tools.experiments.trap import simulate_trap
from beat_tools.jobs import progress_bar, run_jobs
from beat_tools.play.session import training_of

MOST_EPISODES = 2_000_000  # in one simulation
MOST_ROUNDS = 12
SITES = 16  # that learn for life, side by side


class Plan(NamedTuple):
    """How a simulation is cut into parts, and repeated in rounds until its error is small."""

    runs: int  # in a round
    parts: int  # in a round, or more if they would be too large
    estimate: Callable[[list[Any]], Estimate]  # from the results of the parts
    error: float = 0.01  # the standard error that is small enough
    most_runs: int = 3000  # in a part


def _between(parts: list[Runs]) -> Estimate:
    """Return the regret over parts that each learned for themselves, with the error among them."""
    return Estimate.of(np.array([part.regrets.mean() for part in parts]))


KNOWN = Plan(runs=1200, parts=2, estimate=lambda parts: pooled(parts).regret)
LEARNED = Plan(runs=1440, parts=8, estimate=_between)
LEARNED_TABLES = Plan(runs=4320, parts=24, estimate=_between)  # the plain tables vary far more
CHAIN = Plan(
    runs=2000,
    parts=2,
    estimate=lambda parts: Estimate.of(np.concatenate(parts)),
    error=8,
    most_runs=1000,
)


def game(arguments: Namespace) -> None:
    """Print loss, regret and switches, all per episode."""
    field = load_field(arguments.map)
    Board(field)  # refuses a map that some ball cannot play, before any long work
    if (arguments.runs or KNOWN.runs) * arguments.episodes > MOST_EPISODES:
        raise BeatError(f"runs times episodes is over the limit of {MOST_EPISODES}")
    if arguments.lifelong:
        parts = _lifetimes(arguments, field)
        regret = _between(parts)
    else:
        plan = KNOWN
        if arguments.learned:
            plan = LEARNED if arguments.selector == "default" else LEARNED_TABLES
        elif (arguments.runs or 0) <= plan.parts * plan.most_runs:
            arguments.jobs = 1  # each worker would solve the game again, which costs more
        people = training_of(arguments.sessions, field) if arguments.sessions else None
        parts, regret = _repeat(arguments, plan, partial(_play, arguments, field, people))
    runs = pooled(parts)
    by_type = [runs.switches[runs.true_type == k].mean() for k in np.unique(runs.true_type)]
    loss, switches = float(runs.losses.mean()), float(runs.switches.mean())
    count = len(runs.true_type)
    result = {
        "loss": loss,
        "regret": regret.mean,
        "regret_se": regret.se,
        "switches": switches,
        "switches_by_type": by_type,
        "runs": count,
    }
    line = (
        f"{arguments.selector}, {count} simulated runs. Per episode: loss {loss:.3f}, "
        f"regret {regret:.3f}, {switches:.1f} switches (worst type {max(by_type):.1f})."
    )
    show(arguments, result, [line])


def trap(arguments: Namespace) -> None:
    """Print the total regret of 100 rounds."""
    rng = np.random.default_rng(arguments.seed)
    regret = simulate_trap(arguments.selector, rng, arguments.runs or 30_000).regret
    line = f"{arguments.selector}: simulated total regret {regret:.3f} in 100 rounds."
    show(arguments, {"regret": regret.mean, "regret_se": regret.se}, [line])


def chain(arguments: Namespace) -> None:
    """Print the total reward of 1000 steps."""
    _, reward = _repeat(arguments, CHAIN, partial(_chain_totals, arguments.selector))
    line = f"{arguments.selector}: simulated total reward {reward:.0f} in 1000 steps."
    show(arguments, {"reward": reward.mean, "reward_se": reward.se}, [line])


def _repeat(
    arguments: Namespace, plan: Plan, part: Callable[[Generator, int], object]
) -> tuple[list[Any], Estimate]:
    """Return the results of `part(rng, runs)` and their estimate. `--runs` asks for one round."""
    runs = arguments.runs or plan.runs
    count = max(plan.parts, math.ceil(runs / plan.most_runs))
    done: list[Any] = []
    needed = float(count)  # parts, as far as can be told
    with progress_bar("simulating") as progress:

        def report(share: float) -> None:
            progress((len(done) + share * count) / needed)

        for _ in range(1 if arguments.runs else MOST_ROUNDS):
            work = []
            for number in range(len(done), len(done) + count):
                rng = np.random.default_rng([arguments.seed, number])
                work.append((part, rng, math.ceil(runs / count)))
            done += run_jobs(work, arguments.jobs, report)
            estimate = plan.estimate(done)
            if estimate.se <= plan.error:
                break
            needed = max((estimate.se / plan.error) ** 2 * len(done), len(done) + count)
    return done, estimate


def _play(
    arguments: Namespace, field: Field, people: Episodes | None, rng: Generator, runs: int
) -> Runs:
    """Play at least this many runs, with every ball equally often."""
    game = solved(field, arguments.user)
    true_type = np.tile(np.arange(len(BALLS)), math.ceil(runs / len(BALLS)))
    training = play_training(game, arguments.learned, rng) if arguments.learned else people
    if training:
        method = learned_method(game.board, training, arguments.selector, rng, true_type)
    else:
        method = game.method(arguments.selector, rng, true_type)
    return play_runs(game, method, true_type, rng, episodes=arguments.episodes)


def _lifetimes(arguments: Namespace, field: Field) -> list[Runs]:
    """Return the runs of the last third of the users at each site."""
    users, sites = arguments.lifelong, arguments.runs or SITES
    if arguments.selector != "default" or arguments.episodes != EPISODES:
        raise BeatError(f"--lifelong has its own selector, and {EPISODES} episodes a user")
    if sites > 100:
        raise BeatError("with --lifelong, --runs counts whole lifetimes and is at most 100")
    rng = np.random.default_rng(arguments.seed)
    arrivals = rng.integers(len(BALLS), size=(users, sites))
    served = []
    with progress_bar("simulating") as progress:
        for runs, _ in live(solved(field, arguments.user), arrivals, rng):
            served.append(runs)
            progress(len(served) / users)
    last: Sequence[Any] = pooled(served[-(users // 3) :])
    return [Runs(*(column[site::sites] for column in last)) for site in range(sites)]


def _chain_totals(selector: str, rng: Generator, runs: int) -> Floats:
    return np.asarray(simulate_chain(selector, rng, runs).sum(axis=0))
