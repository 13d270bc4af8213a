"""Sets each claim of the papers beside what was measured. The numbers decide every verdict."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from beat_core.bayes.estimates import Estimate
from beat_core.game.settings import BALLS, SPEEDS, USERS
from beat_tools.experiments.chain import BETA
from beat_tools.experiments.paper.charts import Point
from beat_tools.experiments.paper.game import STEPS

Numbers = dict[tuple[str, str, str, float | str], Estimate]


class Claim(NamedTuple):
    """A row of the table."""

    claim: str
    measured: str
    holds: bool


def claims(points: Sequence[Point]) -> list[Claim]:
    """Return the table."""
    at: Numbers = {point[:4]: Estimate(*point[4:]) for point in points}
    return [*(claim for user in USERS for claim in _game(at, user)), *_toys(at), *_people(at)]


def _below(low: Estimate, high: Estimate) -> bool:
    return bool(high.mean - low.mean > 2 * (low.se**2 + high.se**2) ** 0.5)


def _game(at: Numbers, user: str) -> Iterator[Claim]:
    best = [
        min(SPEEDS, key=lambda z: at["phase_transition", user, f"ball {b}", z].mean) for b in BALLS
    ]
    yield Claim(
        f"Larger balls do best at lower speeds ({user})", f"best speeds {best}", best[-1] < best[0]
    )

    beat, exp3, static, default = (
        at["baselines", user, "regret", name] for name in ("beat", "exp3", "static", "default")
    )
    for claim, ours, theirs in (
        ("Published BEAT beats EXP-3", beat, exp3),
        ("Published BEAT beats the best static speed in a diverse population", beat, static),
        ("Ours: the default beats published BEAT", default, beat),
    ):
        yield Claim(
            f"{claim} ({user})", f"regret {ours:.3f} against {theirs:.3f}", _below(ours, theirs)
        )

    few, many = (at["diversity", user, "best static", size] for size in (1, len(BALLS)))
    measured = f"its loss rises from {few.mean:.2f} to {many.mean:.2f}"
    yield Claim(f"A static speed suffers from diversity ({user})", measured, _below(few, many))

    sure = [b for b in BALLS if at["identification", user, f"ball {b}", 48].mean > 0.5]
    measured = f"after 48 steps, the mean belief in the truth is over 0.5 for balls {sure}"
    claim = f"All but the smallest types are identified within about half an episode ({user})"
    yield Claim(claim, measured, set(BALLS[2:]) <= set(sure))

    panel = f"ball 5 against ball 2, {user}"
    seen, predicted = (
        at["convergence", panel, s, STEPS[-1]] for s in ("measured", "KL prediction")
    )
    measured = f"{seen:.2f} after {STEPS[-1]} steps; predicted {predicted.mean:.2f}"
    claim = f"The true type's log odds grow at the KL rate ({user})"
    yield Claim(claim, measured, abs(seen.mean - predicted.mean) < 3 * seen.se)


def _toys(at: Numbers) -> Iterator[Claim]:
    greedy, beat = (at["trap", "belief in the true type", "belief", s] for s in ("greedy", "beat"))
    measured = f"belief in the truth: greedy {greedy.mean:.2f}, published BEAT {beat.mean:.2f}"
    yield Claim("In the trap, only exploration finds the type", measured, _below(greedy, beat))

    wins = [
        b
        for b in range(5)
        if at["levers", "", "paid 2 of 5", b] > at["levers", "", "paid 52 of 100", b]
    ]
    yield Claim(
        "A large enough bonus picks the less tried lever", f"at β = {wins}", wins == [2, 3, 4]
    )

    beb = at["chain_beta", "", "BEB", BETA["beb"]]
    for label in ("no bonus", "MBIE-EB"):
        other = at["chain_beta", "", label, BETA["mbie"]]
        yield Claim(
            f"On the chain, BEB beats {label}",
            f"reward {beb:.0f} against {other:.0f}",
            _below(other, beb),
        )


def _people(at: Numbers) -> Iterator[Claim]:
    beat, static = (
        at.get(("human_diversity", "", f"{arm}, blind", 1)) for arm in ("BEAT", "one static speed")
    )
    if beat and static:
        measured = f"loss {beat:.2f} against {static:.2f}"
        yield Claim("With people, BEAT beats the static speed", measured, _below(beat, static))
