"""`beat bench` when it is interrupted."""

import pytest

from beat_tools import cli
from beat_tools.bench.timing import Row


def test_ctrl_c_prints_the_rows_that_are_done(monkeypatch, capsys):
    def interrupted(_rng):
        yield Row("the first", "its peer", "s", 1.0, 4.0)
        raise KeyboardInterrupt

    monkeypatch.setattr("beat_tools.bench.offline.start", interrupted)

    with pytest.raises(SystemExit, match="130"):
        cli.main(["bench", "start"])

    assert "the first  1 s   4 s   0.25" in capsys.readouterr().out
