import csv

import pytest

pytest.importorskip("matplotlib")


def test_the_paper_is_recomputed_and_says_where_a_claim_fails(beat, tmp_path):
    beat("paper", "-o", tmp_path)

    with (tmp_path / "claims.csv").open(encoding="utf-8") as file:
        verdicts = {claim: verdict for claim, _, verdict in csv.reader(file)}
    static = "Published BEAT beats the best static speed in a diverse population"
    for claim, verdict in {
        "Larger balls do best at lower speeds (optimal)": "holds",
        f"{static} (optimal)": "does not hold",
        "Ours: the default beats published BEAT (astar)": "holds",
        "The true type's log odds grow at the KL rate (optimal)": "holds",
        "In the trap, only exploration finds the type": "holds",
        "On the chain, BEB beats no bonus": "holds",
    }.items():
        assert verdicts[claim] == verdict
    assert len(list(tmp_path.glob("*.png"))) == len(list(tmp_path.glob("*.csv"))) - 1 == 9
