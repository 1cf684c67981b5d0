import csv
import json
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

import pytest

import symbayes as sb
from symbayes.cli import main

MODEL = "theta ~ Beta(a, b); y ~ Binomial(n, theta)"
RIGHT = r"$$E(\theta \mid y) = \frac{a+y}{a+b+n}$$"
WRONG = r"$$p(\theta \mid y) \propto \theta^{a+y}(1-\theta)^{b+n-y-1}$$"
IRRELEVANT = r"$$(a+b)^2 = a^2 + 2ab + b^2$$"
ENDLESS = "\n".join(
    rf"$$E(\theta^{{{k % 9 + 2}}}|y) = \frac{{a+{k}}}{{b}}$$" for k in range(20_000)
)


def folder_of(tmp_path, files):
    for name, content in files.items():
        path = tmp_path / "homework" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / "homework"


def gradebook(results):
    with (results / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["submission"]: row for row in csv.DictReader(file)}


def outcomes(book):
    return {grade.submission: grade.outcome for grade in book.grades}


def test_a_class_from_the_command_line(tmp_path, capsys):
    folder = folder_of(
        tmp_path,
        {
            "ada.tex": RIGHT,
            "ada.pdf": b"%PDF",
            "ada.log": "",
            ".DS_Store": "",
            "ben.md": WRONG,
            "bea.md": WRONG,
            "cy.md": IRRELEVANT,
            "di.tex": "",
            "ed.docx": b"PK",
            "flo.tex": b"\xff\xfe\x00\xd8",
            "gil/main.tex": "\\documentclass{article}\n\\input{parts/one}",
            "gil/parts/one.tex": "\\input{parts/two}",
            "gil/parts/two.tex": RIGHT,
            "hal/scan.png": b"",
            "ivy.tex": "\\input{ada}",
            "=1+1;@x <b>.md": "$$a = \\nosuch<script>$$",
            "model.bayes": MODEL,
        },
    )
    results = folder / "results"
    command = ["check", str(folder), "--model", str(folder / "model.bayes"), "-o", str(results)]
    for _ in range(2):
        assert main([*command, "--expect", "E(theta | y)"]) == 1
    rows = gradebook(results)
    assert {name: row["outcome"] for name, row in rows.items()} == {
        "'=1+1;'@x <b>.md": "undecided",
        "ada.tex": "pass",
        "bea.md": "wrong",
        "ben.md": "wrong",
        "cy.md": "incomplete",
        "di.tex": "empty",
        "ed.docx": "error",
        "flo.tex": "error",
        "gil/main.tex": "pass",
        "hal": "error",
        "ivy.tex": "empty",
    }
    assert rows["cy.md"]["missing"] == "E(theta | y)"
    assert f"2  {rows['ben.md']['slips']}" in capsys.readouterr().out
    pages = [path.read_text() for path in results.rglob("*.html")]
    assert len(pages) == len(rows) + 1
    assert not any(x in page for page in pages for x in ("<script", "<b>.md", str(tmp_path)))
    assert "<math" in (results / rows["ben.md"]["feedback"]).read_text()
    assert "<math" not in (results / rows["ivy.tex"]["feedback"]).read_text()


def test_one_file_can_be_held_to_an_expectation(tmp_path, capsys):
    file = folder_of(tmp_path, {"a.md": IRRELEVANT}) / "a.md"
    assert main(["check", str(file), "--model", MODEL, "--expect", "theta | y", "--json"]) == 3
    assert json.loads(capsys.readouterr().out)[0]["missing"] == ["theta | y"]


def test_a_hanging_or_huge_file_costs_only_its_row(tmp_path):
    folder = folder_of(tmp_path, {"a.md": ENDLESS, "b.md": "x" * 9_000_000, "c.md": RIGHT})
    if hasattr(os, "mkfifo"):
        os.mkfifo(folder / "d.tex")
    book = sb.check_class(folder, MODEL, time_limit=2, jobs=1)
    assert [grade.outcome for grade in book.grades[:3]] == ["error", "error", "pass"]
    assert "time limit of 2 s" in book.grades[0].note
    assert "too long" in book.grades[1].note


def test_an_interrupted_run_keeps_its_rows_and_goes_on(tmp_path):
    folder, results = folder_of(tmp_path, {f"{k}.md": RIGHT for k in range(6)}), tmp_path / "out"

    def interrupt(done, total):
        if done == 2:
            assert len(gradebook(results)) == 2
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sb.check_class(folder, MODEL, results, jobs=1, progress=interrupt)
    assert "2 of 6" in (results / "summary.html").read_text()
    seen = []
    sb.check_class(folder, MODEL, results, jobs=1, progress=lambda done, _: seen.append(done))
    assert seen == [2, 3, 4, 5, 6]
    assert list(gradebook(results)) == [f"{k}.md" for k in range(6)]

    with pytest.raises(KeyboardInterrupt):
        sb.check_class(folder, MODEL, results, jobs=1, progress=interrupt)
    (folder / "0.md").write_text(WRONG)
    assert outcomes(sb.check_class(folder, MODEL, results, jobs=1))["0.md"] == "wrong"


def test_the_lecturers_own_slips_are_reported_first(tmp_path):
    folder, results = folder_of(tmp_path, {"a.md": RIGHT}), tmp_path / "out"
    results.mkdir()
    (results / "gradebook.csv").write_text("name,mark\n")
    for arguments, options, message in [
        ((folder, MODEL, results), {}, "leave it alone"),
        ((folder, MODEL, folder), {}, "holds the submissions"),
        ((tmp_path / "nowhere",), {}, "cannot read"),
        ((folder,), {"expect": "theta | y"}, "need the model"),
        ((folder, MODEL), {"expect": "E(thta | y)"}, "thta"),
        ((folder,), {"time_limit": 0}, "positive"),
    ]:
        with pytest.raises(sb.ModelError, match=message):
            sb.check_class(*arguments, **options)
    assert (results / "gradebook.csv").read_text() == "name,mark\n"


def test_a_process_pool(tmp_path):
    folder = folder_of(tmp_path, {"a.md": RIGHT, "b.md": WRONG})
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        book = sb.check_class(folder, MODEL, executor=pool)
    assert outcomes(book) == {"a.md": "pass", "b.md": "wrong"}


def test_a_dask_cluster_keeps_to_the_limits(tmp_path):
    from distributed import Client, LocalCluster

    folder = folder_of(tmp_path, {"a.md": RIGHT, "b.md": WRONG, "c.md": ENDLESS})
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster,
        Client(cluster) as dask,
    ):
        executor = dask.get_executor()
        book = sb.check_class(folder, MODEL, tmp_path / "out", executor=executor, time_limit=2)
    assert outcomes(book) == {"a.md": "pass", "b.md": "wrong", "c.md": "error"}
    assert len(gradebook(tmp_path / "out")) == 3


def test_a_model_of_vectors_can_be_expected(tmp_path):
    right = r"$\theta \mid y \sim \mathrm{Dirichlet}(\alpha + y)$"
    folder = folder_of(tmp_path, {"a.tex": right, "b.tex": IRRELEVANT})
    model = "theta ~ Dirichlet(alpha); y ~ Multinomial(n, theta)"
    book = sb.check_class(folder, model, tmp_path / "results", expect=["theta | y"])
    assert book.outcomes == {"pass": 1, "incomplete": 1}
