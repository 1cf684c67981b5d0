import json
import signal
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

from symbayes.cli import main


def request(address, path, body=None, **headers):
    connection = HTTPConnection(urlsplit(address).netloc, timeout=60)
    body = json.dumps(body) if isinstance(body, dict) else body
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request("GET" if body is None else "POST", path, body, named)
    with connection.getresponse() as response:
        return response.status, response.read()


def task(address, name, /, **fields):
    return json.loads(request(address, f"/api/{name}", fields)[1])


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "site.example"},
        {"Host": "localhost.site.example"},
        {"Host": "localhost:1@site.example"},
        {"Origin": "http://site.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
    ],
)
def test_other_hosts_and_origins_are_refused(address, headers):
    assert request(address, "/", **headers)[0] == 403
    assert request(address, "/api/derive", {"model": "x ~ N(0, 1)"}, **headers)[0] == 403


def test_a_link_from_elsewhere_opens_the_page(address):
    assert request(address, "/", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document")[0] == 200


def test_no_request_reads_a_file(address, tmp_path):
    (work := tmp_path / "work.tex").write_text("$$987 + 1 = 988$$")
    (model := tmp_path / "model.bayes").write_text("theta ~ Beta(987, 1)")
    answers = [
        task(address, "check", work=str(work)),
        task(address, "check", work="text", name=str(work)),
        task(address, "check", work=rf"\input{{{work}}} $$1 = 1$$", name=str(tmp_path / "a.tex")),
        task(address, "check", work=r"$E(\theta) = 1$", model=str(model)),
        task(address, "derive", model=str(model)),
        task(address, "derive", model=rf"\input{{{model}}}"),
    ]
    assert "987" not in json.dumps(answers).replace(str(tmp_path), "")
    assert request(address, "/../app.py")[0] == request(address, "/%2e%2e/app.py")[0] == 404


@pytest.mark.parametrize("body", [b"", b"[]", b'{"model": 1}', b"\xff", b"[" * 10**5])
def test_a_bad_request_is_told_so(address, body):
    status, content = request(address, "/api/derive", body)
    assert status == 400 and b"JSON object" in content


def test_the_sender_of_too_long_a_text_sees_the_refusal(address):
    status, content = request(address, "/api/derive", b" " * 60 * 2**20)
    assert status == 400 and b"25 MB" in content


def test_a_hard_input_is_stopped_and_so_is_the_server(serving, endless, capsys):
    with serving("--time-limit", "2") as (address, process):
        assert "time limit of 2 s" in task(address, "check", work=endless)["error"]["message"]
        assert "1 right" in task(address, "check", work="$1 + 1 = 2$")["html"]
        server = psutil.Process(process.pid)
        listening = [c.laddr.ip for c in server.net_connections() if c.status == "LISTEN"]
        assert listening == ["127.0.0.1"]

        assert main(["serve", "--no-browser", "--port", str(urlsplit(address).port)]) == 2
        assert "cannot use port" in capsys.readouterr().err

        workers = server.children()
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
        assert workers and not any(worker.is_running() for worker in workers)
