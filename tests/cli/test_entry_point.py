import gc

import pytest

from symbayes import cli


@pytest.mark.parametrize(("error", "cause"), [(KeyError(3), "KeyError"), (MemoryError(), "memory")])
def test_a_fault_of_its_own_does_not_pass_for_a_wrong_step(error, cause, monkeypatch, capsys):
    def main():
        raise error

    monkeypatch.setattr(cli, "main", main)
    for name in ("freeze", "set_threshold"):
        monkeypatch.setattr(gc, name, lambda *_: None)
    assert cli.run() == 70
    assert cause in capsys.readouterr().err
