"""`beat simulate game`, `trap` and `chain`."""

from __future__ import annotations

import math
from argparse import Namespace
from functools import partial

import numpy as np

from beat_core.bayes.estimates import Estimate
from beat_core.errors import BeatError
from beat_core.game.board import Board
from beat_core.game.field import load_field
from beat_core.game.rules import EPISODES
from beat_core.game.settings import BALLS
from beat_tools.commands import show
from beat_tools.experiments import repeats
from beat_tools.experiments.game_runs import Runs
from beat_tools.experiments.repeats import GAME_ERROR, MOST_LANES, MOST_ROUNDS, GameExperiment
from beat_tools.experiments.trap import simulate_trap
from beat_tools.jobs import Progress, progress_bar

MOST_EPISODES = 2_000_000  # in one simulation
SITES = 16  # that learn for life, side by side


def game(arguments: Namespace) -> None:
    """Print loss, regret and switches, all per episode."""
    field = load_field(arguments.map)
    Board(field)  # refuses a map that some ball cannot play, before any long work
    if (arguments.runs or 1200) * arguments.episodes > MOST_EPISODES:
        raise BeatError(f"runs times episodes is over the limit of {MOST_EPISODES}")
    experiment = GameExperiment(field, arguments.user, arguments.selector, arguments.episodes)
    with progress_bar("simulating") as progress:
        play = _lifelong if arguments.lifelong else _learned if arguments.learned else _known
        parts, regret = play(experiment, arguments, progress)
    runs = repeats.pooled(parts)
    by_type = [runs.switches[runs.true_type == k].mean() for k in np.unique(runs.true_type)]
    loss, switches = float(runs.losses.mean()), float(runs.switches.mean())
    result = {
        "loss": loss,
        "regret": regret.mean,
        "regret_se": regret.se,
        "switches": switches,
        "switches_by_type": by_type,
        "runs": len(runs.true_type),
    }
    line = (
        f"{arguments.selector}, {len(runs.true_type)} simulated runs. Per episode: loss "
        f"{loss:.3f}, "
        f"regret {regret:.3f}, {switches:.1f} switches (worst type {max(by_type):.1f})."
    )
    show(arguments, result, [line])


def _known(
    experiment: GameExperiment, arguments: Namespace, progress: Progress
) -> tuple[list[Runs], Estimate]:
    people = None
    if arguments.sessions:
        from beat_tools.play.session import training_of

        people = training_of(arguments.sessions, experiment.field)
    count = max(math.ceil((arguments.runs or 0) / MOST_LANES), 2)
    each = math.ceil((arguments.runs or 1200) / count / len(BALLS)) * len(BALLS)
    parts = repeats.until_precise(
        partial(experiment.known, runs=each, people=people),
        lambda done: repeats.pooled(done).regret.se / GAME_ERROR,
        at_a_time=count,
        rounds=1 if arguments.runs else MOST_ROUNDS,
        seed=arguments.seed,
        jobs=arguments.jobs if count > 2 else 1,  # each worker would solve the game again
        progress=progress,
    )
    return parts, repeats.pooled(parts).regret


def _learned(
    experiment: GameExperiment, arguments: Namespace, progress: Progress
) -> tuple[list[Runs], Estimate]:
    sets = 8 if arguments.selector == "default" else 24  # the plain tables vary far more
    sets = max(sets, math.ceil((arguments.runs or 0) / MOST_LANES))
    each = math.ceil((arguments.runs or 180 * sets) / sets / len(BALLS)) * len(BALLS)
    parts = repeats.until_precise(
        partial(experiment.learned, runs=each, per_pair=arguments.learned),
        lambda done: repeats.between(done).se / GAME_ERROR,
        at_a_time=sets,
        rounds=1 if arguments.runs else MOST_ROUNDS,
        seed=arguments.seed,
        jobs=arguments.jobs,
        progress=progress,
    )
    return parts, repeats.between(parts)


def _lifelong(
    experiment: GameExperiment, arguments: Namespace, progress: Progress
) -> tuple[list[Runs], Estimate]:
    if arguments.selector != "default" or arguments.episodes != EPISODES:
        raise BeatError(f"--lifelong has its own selector, and {EPISODES} episodes a user")
    if (arguments.runs or SITES) > 100:
        raise BeatError("with --lifelong, --runs counts whole lifetimes and is at most 100")
    rng = np.random.default_rng(arguments.seed)
    parts = experiment.lifelong(rng, arguments.runs or SITES, arguments.lifelong, progress)
    return parts, repeats.between(parts)


def trap(arguments: Namespace) -> None:
    """Print the total regret of 100 rounds."""
    rng = np.random.default_rng(arguments.seed)
    regret = simulate_trap(arguments.selector, rng, arguments.runs or 30_000).regret
    line = f"{arguments.selector}: simulated total regret {regret:.3f} in 100 rounds."
    show(arguments, {"regret": regret.mean, "regret_se": regret.se}, [line])


def chain(arguments: Namespace) -> None:
    """Print the total reward of 1000 steps."""
    count = max(math.ceil((arguments.runs or 0) / 1000), 2)
    with progress_bar("simulating") as progress:
        parts = repeats.until_precise(
            partial(
                repeats.chain_totals,
                arguments.selector,
                math.ceil((arguments.runs or 2000) / count),
            ),
            lambda done: Estimate.of(np.concatenate(done)).se / repeats.CHAIN_ERROR,
            at_a_time=count,
            rounds=1 if arguments.runs else MOST_ROUNDS,
            seed=arguments.seed,
            jobs=arguments.jobs,
            progress=progress,
        )
    reward = Estimate.of(np.concatenate(parts))
    line = f"{arguments.selector}: simulated total reward {reward:.0f} in 1000 steps."
    show(arguments, {"reward": reward.mean, "reward_se": reward.se}, [line])
