import datetime
import random
from fractions import Fraction

import numpy as np
import openpyxl
import pytest
from sympy import Rational

import symbayes as sb
from symbayes import limits
from symbayes.cli.inputs import load_model

EXPOSED = "theta ~ Gamma(2, 1); y[i] ~ Poisson(x[i]*theta)"
COUNTS = "theta ~ Gamma(2, 1); y[i] ~ Poisson(theta)"
NORMAL = "p(mu) propto 1; y[i] ~ N(mu, 1)"
ROWS = [["ward", "y", "x"], ["North", 3, 1250.5], ["South", 0, 0.25], ["East", 7, 2]]
POSTERIOR = (2 + 10, 1 + Rational(125275, 100))


@pytest.fixture
def read(tmp_path):
    def read(content, model=EXPOSED, *settings):
        path = tmp_path / "data.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_model(model, list(settings), str(path))

    return read


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "content",
    [
        "y,x\n3,1250.5\n0,0.25\n7,2\n",
        "\ufeffy,x\r\n3,1250.5\r\n0,0.25\r\n7,2",
        "y,x\r3,1250.5\r0,0.25\r7,2\r",
        "x\ty\n1250.5\t3\n0.25\t0\n2\t7\n",
        "y;x\n3;1250,5\n0;0,25\n7;2\n",
        "sep=;\ny;x\n3;1.250,5\n0;0,25\n7;2\n",
        "y;x\n3;1\u00a0250,5\n0;0,25\n7;2\n",
        'y,x\n3,"1,250.5"\n0,.25\n7.0,2e0\n',
        ' Y , X[i] \n3, "1250.5"\n 0 ,0.25\n7,2\n',
        "Falls, by ward; 2024\n\ny,x,\n3,1250.5,\n\n0,0.25,\n  \n7,2,\n,,\n",
        'note,y,x,more\n"two\nlines, quoted",3,1250.5\n5" nail,0,0.25,y\n,7,2,x\n',
        '"y" "x"\n3 1250.5\n0 0.25\n7 2\n',
        "  y       x \n  3  1250.5 \n\n  0    0.25\n  7       2\n",
        "state,y,x\nND,3,1250.5\nMN,0,0.25\nSD,7,2\n",
        "y\tx\n3\t1250.500\n0\t0.250\n7\t2\n",
        '"y" "x"\n"1" 3 1250.5\n"2" 0 0.25\n"7" 7 2\n',
        '"y","x"\r\n"a",3,1250.5\r\n"b",0,0.25\r\n"c",7,2\r\n',
        '"id";"y";"x"\n"a";3;1250,5;\n"b";0;0,25;\n"c";7;2;\n',
        "kind,y,x\nTotal hip,3,1250.5\nKnee,0,0.25\nAll else,7,2\n",
        "y,x,grade\n3,1250.5,Average\n0,0.25,Average\n7,2,Good\n",
        "id,y,x,grade\n1,3,1250.5,Average\n2,0,0.25,Good\n3,7,2,Average\n",
        "ward,y,x\nGenève,3,1250.5\nKöln,0,0.25\nÅ,7,2\n".encode("cp1252"),
    ],
)
def test_a_file_as_people_save_it(read, content):
    assert read(content).posterior.params == POSTERIOR


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("y,x\n3,1\n\n,2\n", "row 4, column y: the value is missing"),
        ("y,x\n3,1\n4\n", "row 3, column x: the value is missing"),
        ("Title\ny,x\n3,1\nNA,2\n", "row 4, column y: the value is missing"),
        ("y,x\n3,nan\n", "row 2, column x: the value is missing"),
        ("y,x\n3,inf\n", "row 2, column x: 'inf' is not a number"),
        ("y,x\n3,1\n4,2 kg\n", "row 3, column x: '2 kg' is not a number"),
        ("y;x\n3;1,5\n4;2.5\n", "row 3, column x: '2.5' is not a number"),
        ("Title\n\ny,x\n3,1\n\n-1,2\n", r"row 6, column y: y\[2\] = -1 cannot occur"),
        ("y,x\n3,1\n\n1,-2\n", "row 4, column x: .*-2"),
        ('y,x\n3,5\n1,"1,200"\n', "row 3, column x: '1,200' could be 1.200 or 1200"),
        ("y;x\n3;5\n1;1.200\n", "row 3, column x: '1.200' could be 1.200 or 1200"),
        ("y,x\n3,1,5\n", "row 2: it has 3 cells.*decimal commas"),
        ("ward,y,x\nA,3,1\nB,4,1\nTotal:,7,2\n", "row 4: 'Total:' marks a summary"),
        ("ward,y,x\nA,3,1\nSubtotal,3,1\nB,4,1\n", "row 3: 'Subtotal' marks a summary"),
        ("ward,y,x\nA,3,1\nA,4,1\nA Total,7,2\nB,1,1\n", "row 4: 7 is the sum of the rows"),
        ("ward,y,x\nA,3,1\nAll A,5,1\nB,4,1\nAll wards,7,5\n", "row 5: 7 is the sum of the rows"),
        ("ward,y,x\nA,3,0.1\nB,4,0.2\n,1,0.3\n", "row 4: 0.3 is the sum of the rows"),
        ("id,ward,y,x\n1,A,3,1\n,Total,3,1\n2,B,4,1\n", "row 3: 'Total' marks a summary"),
        ("y,x,ward\n3,1,A\n3,1,Mean\n4,1,B\n", "row 3: 'Mean' marks a summary"),
        ("id y x\na 3 1\n4 2 \n", "row 3: it has 2 cells, but the header has 3"),
        ("y,x\n3,2024_01\n", "row 2, column x: '2024_01' is not a number"),
        ("y\tx\tz\n3\t1.250\t1,5\n4\t2.375\t2\n", "row 2, column x: '1.250' could be"),
        ("y\tx\n3\t1.200\n4\t950\n", "row 2, column x: '1.200' could be"),
        ("id,y,x\nA,3,1\nB,4,2\nC,9,4\n\nSD,3.214,1\n", "row 6: 3.214 is the 'SD' of the rows"),
        ("id,y,x\nA,3,1\nB,4,2\nC,9,4\nn,3,3\nMax,9,4\n", "row 5: 3 is the 'n' of the rows"),
        ("id,y,x\nA,3,1\nB,4,2\nOverall,4,2\n", "row 4: 'Overall' marks a summary"),
        ('"y","x"\n1,1,5\n2,2,5\n', "row 2: it has 3 cells.*decimal commas"),
        ('y,x,note\n3,1,ok\n4,1,"open\n5,1,\n', "row 3: a quotation mark"),
        ("y,x,y\n1,2,3\n", "'y' and 'y' could both be y"),
        ("y,dose\n1,2\n", "no column x. Its columns are 'y', 'dose'"),
        ("y (mm)\n1\n", r"no column y. Its columns are 'y \(mm\)'"),
        ("3,1\n4,2\n", "no header"),
        ("y,x\n", "no rows below its header"),
        ("\n \n", "is empty"),
        ("y,x\n3,1\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_what_is_refused_names_its_row_and_cause(read, content, message):
    with pytest.raises(sb.ModelError, match=message):
        read(content)


def test_a_row_is_named_in_a_long_file(read):
    with pytest.raises(sb.ModelError, match="row 4003, column y"):
        read("Title\ny\n" + "1\n" * 4000 + "0.5\n2\n", COUNTS)


def test_a_table_past_the_limits(read, monkeypatch):
    monkeypatch.setattr(limits, "DATA_ROWS", 1000)
    assert read("y\n" + "1\n" * 1000, COUNTS).posterior.params == (1002, 1001)
    with pytest.raises(sb.ModelError, match="1,000 rows"):
        read("y\n" + "1\n" * 1001, COUNTS)
    with pytest.raises(sb.ModelError, match="row 2: a row may have 100,000 cells"):
        read("y\n" + "1," * 10**5 + "1", COUNTS)
    monkeypatch.setattr(limits, "DATA_MB", 1)
    with pytest.raises(sb.ModelError, match="1 MB"):
        read("y\n1" + " " * 2**20, COUNTS)


def test_a_model_as_its_file(tmp_path):
    (tmp_path / "m.bayes").write_text(COUNTS)
    (tmp_path / "d.csv").write_text("y\nT\nF\n")
    assert sb.with_data(tmp_path / "m.bayes", tmp_path / "d.csv").posterior.params == (3, 3)
    with pytest.raises(sb.ModelError, match="given"):
        sb.with_data(COUNTS, {"y": [1]})


def test_one_column(read):
    assert read("y\n1,5\n−2,5\n4\n\n\n", NORMAL).posterior.mean == 1
    assert read("y\nTRUE\nno\nYes\n", COUNTS).posterior.params == (4, 4)
    with pytest.raises(sb.ModelError, match="row 3, column y: the value is missing"):
        read("y\n1\n\n2\n", COUNTS)
    with pytest.raises(sb.ModelError, match="could be"):
        read("y\n1,500\n", NORMAL)
    with pytest.raises(sb.ModelError, match=r"row 2, column y: .* could be several numbers"):
        read("y\n120 150 180\n220 240 290\n", NORMAL)
    assert read('"y"\n"1" 2\n"2" 4\n', NORMAL).posterior.mean == 3
    assert read("y\n1.125\n2.875\n5\n", NORMAL).posterior.mean == 3


def test_settings_choose_columns_and_outrank_them(read):
    content = "Falls (n),y,days\n3,9,1\n4,9,2\n"
    assert read(content, EXPOSED, "y=falls (n)", "x = Days").posterior.params == (9, 4)
    assert read(content, EXPOSED, "y=[1, 1]", "x=days").posterior.params == (4, 4)
    assert read(content, COUNTS + "; y = [5]").posterior.params == (20, 3)
    with pytest.raises(sb.ModelError, match=r"no column dais\..*Did you mean days"):
        read(content, EXPOSED, "x=dais")


def test_single_numbers(read):
    coin = "theta ~ Beta(a, 1); y ~ Binomial(n, theta)"
    assert read("y,n,a\n3,10,99\n", coin, "a=2").posterior.params == (5, 8)
    assert read("y,n\n3,10\n", coin, "a=2", "n=4").posterior.params == (5, 2)
    with pytest.raises(sb.ModelError, match="one observation"):
        read("y,n\n3,10\n3,10\n", coin)
    coins = "theta ~ Beta(1, 1); y[i] ~ Binomial(n, theta), i = 1..m"
    assert read("y,size\n3,10\n4,10\n", coins, "n=size").posterior.params == (8, 14)
    with pytest.raises(sb.ModelError, match=r"row 3, column n: .*Write n\[i\]"):
        read("y,n\n3,10\n4,12\n", coins)


def test_two_samples_of_different_sizes(read):
    both = COUNTS + "; z[j] ~ Poisson(2*theta), j = 1..m"
    assert read("y,z\n1,5\n2,\n3,\n", both).posterior.params == (13, 6)
    with pytest.raises(sb.ModelError, match="row 2, column z"):
        read("y,z\n1,\n2,5\n", both)


def test_workbooks(tmp_path):
    model = sb.model(EXPOSED)
    shifted = [["Falls"], [], *([None, *row] for row in ROWS)]
    path = workbook(tmp_path / "a.xlsx", Notes=[["Read me"]], Data=shifted)
    assert sb.with_data(model, path).posterior.params == POSTERIOR

    path = workbook(tmp_path / "b.xlsx", One=ROWS[:2], Two=ROWS)
    with pytest.raises(sb.ModelError, match=r"One and .*Two both"):
        sb.with_data(model, path)
    assert load_model(EXPOSED, None, f"{path}:Two").posterior.params == POSTERIOR

    for cell in ("#DIV/0!", datetime.date(2024, 1, 2)):
        path = workbook(tmp_path / "c.xlsx", Data=[[], *ROWS, [cell] * 3])
        with pytest.raises(sb.ModelError, match=r"row 6, column y: .* is not a number"):
            sb.with_data(model, path)

    path.write_text("y,x")
    with pytest.raises(sb.ModelError, match="as a workbook"):
        sb.with_data(model, path)


@pytest.mark.parametrize("size", [1, 30, 2500])
@pytest.mark.parametrize(("separator", "mark"), [",.", ";,", "\t.", "\t,"])
def test_decimals_are_exact(read, size, separator, mark):
    draw = random.Random(size)
    texts = [f"{draw.uniform(-2000, 2000):.2f}" for _ in range(size)]
    rows = (f"{at}{separator}{text.replace('.', mark)}\n" for at, text in enumerate(texts))
    model = read(f"id{separator}y\n" + "".join(rows), NORMAL)
    assert model.posterior.mean == Rational(sum(map(Fraction, texts)) / size)


def test_arrays_and_data_frame_columns():
    import pandas as pd

    frame = pd.DataFrame(ROWS[1:], columns=ROWS[0], index=[7, 3, 5])
    assert sb.model(EXPOSED).given(y=frame.y, x=np.array(frame.x)).posterior.params == POSTERIOR


def test_the_columns_of_a_design_matrix(read, tmp_path):
    regression = "p(beta) propto 1; y ~ MvNormal(X*beta, I); X = columns(1, dose)"
    model = read("Dose,beta,y\n0,9,1\n1,9,2\n2,9,6\n", regression)
    assert sb.with_data(regression, tmp_path / "data.csv").posterior.mean == model.posterior.mean
    slope, intercept = np.polyfit([0, 1, 2], [1, 2, 6], 1)
    assert list(map(float, model.posterior.mean)) == pytest.approx([intercept, slope])
