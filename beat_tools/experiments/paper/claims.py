"""Sets each claim of the papers beside what was measured. The numbers decide every verdict."""

from collections.abc import Iterator

from beat_core.bayes.estimates import Estimate
from beat_core.game.settings import BALLS, SPEEDS, USERS
from beat_tools.experiments.chain import BETA, lever_scores
from beat_tools.experiments.paper.charts import Place
from beat_tools.experiments.paper.game import STEPS

Claim = tuple[str, str, bool]  # what is claimed, what was measured, and whether the claim holds


def claims(points: dict[Place, Estimate]) -> Iterator[Claim]:
    """Yield the rows of the table."""
    for user in USERS:
        for claim, measured, holds in _game(points, user):
            yield f"{claim} ({user})", measured, holds
    yield from _toys(points)

    beat = points.get(("human_diversity", "", "BEAT, blind", 1))
    static = points.get(("human_diversity", "", "one static speed, blind", 1))
    if beat and static:
        measured = f"loss {beat:.2f} against {static:.2f}"
        yield "With people, BEAT beats the static speed", measured, _below(beat, static)


def _below(low: Estimate, high: Estimate) -> bool:
    """Say whether `low` is lower by more than two standard errors."""
    return bool(high.mean - low.mean > 2 * (low.se**2 + high.se**2) ** 0.5)


def _game(at: dict[Place, Estimate], user: str) -> Iterator[Claim]:
    best = []
    for ball in BALLS:
        losses = [at["phase_transition", user, f"ball {ball}", speed].mean for speed in SPEEDS]
        best.append(SPEEDS[losses.index(min(losses))])
    yield "Larger balls do best at lower speeds", f"best speeds {best}", best[-1] < best[0]

    for claim, winner, loser in (
        ("Published BEAT beats EXP-3", "beat", "exp3"),
        ("Published BEAT beats the best static speed in a diverse population", "beat", "static"),
        ("Ours: the default beats published BEAT", "default", "beat"),
    ):
        ours, theirs = (at["baselines", user, "regret", name] for name in (winner, loser))
        yield claim, f"regret {ours:.3f} against {theirs:.3f}", _below(ours, theirs)

    few, many = (at["diversity", user, "best static", size] for size in (1, len(BALLS)))
    measured = f"its loss rises from {few.mean:.2f} to {many.mean:.2f}"
    yield "A static speed suffers from diversity", measured, _below(few, many)

    sure = [b for b in BALLS if at["identification", user, f"ball {b}", 48].mean > 0.5]
    measured = f"after 48 steps, the mean belief in the truth is over 0.5 for balls {sure}"
    claim = "All but the smallest types are identified within about half an episode"
    yield claim, measured, set(BALLS[2:]) <= set(sure)

    panel = f"ball 5 against ball 2, {user}"
    seen = at["convergence", panel, "measured", STEPS[-1]]
    predicted = at["convergence", panel, "KL prediction", STEPS[-1]].mean
    measured = f"{seen:.2f} after {STEPS[-1]} steps; predicted {predicted:.2f}"
    claim = "The true type's log odds grow at the KL rate"
    yield claim, measured, abs(seen.mean - predicted) < 3 * seen.se


def _toys(at: dict[Place, Estimate]) -> Iterator[Claim]:
    greedy, beat = (at["trap", "belief in the true type", "belief", s] for s in ("greedy", "beat"))
    measured = f"belief in the truth: greedy {greedy.mean:.2f}, published BEAT {beat.mean:.2f}"
    yield "In the trap, only exploration finds the type", measured, _below(greedy, beat)

    wins = [beta for beta in range(5) if lever_scores(beta).argmax() == 1]
    yield "A large enough bonus picks the less tried lever", f"at β = {wins}", wins == [2, 3, 4]

    beb = at["chain_beta", "", "BEB", BETA["beb"]]
    for label in ("no bonus", "MBIE-EB"):
        other = at["chain_beta", "", label, BETA["mbie"]]
        measured = f"reward {beb:.0f} against {other:.0f}"
        yield f"On the chain, BEB beats {label}", measured, _below(other, beb)
