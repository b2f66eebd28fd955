"""A large upload is answered by another process, and its sender cannot tell."""

import socket

import requests

from annotation.management.large_uploads import LARGE
from tests.support.site import has_ended, wait_for
from tests.support.study import Study, csv_bytes, ok

TEXTS = [f"{number} Iğdır'da yağmur. " + "rain " * 400 + "." for number in range(900)]
FILE = csv_bytes(("scene", "text"), [(f"s{number}", text) for number, text in enumerate(TEXTS)])


def readers(site):
    return site.halves()[0].children()


def test_only_a_large_file_gets_a_process_and_it_arrives_whole(site):
    study = Study(site)
    assert not readers(site)

    study = Study(site, scenes=0)
    assert ok(study.admin.upload(f"{study.url}/scenes/", FILE))["added"] == len(TEXTS)

    assert [scene["text"] for scene in ok(study.admin.get(f"{study.url}/scenes/"))["scenes"]] == TEXTS
    assert len(readers(site)) == 1


def test_refusals_keep_their_status_language_and_headers(site):
    study = Study(site, scenes=0)
    path, files = f"{study.url}/scenes/", {"file": ("file.csv", FILE + b"s0,Another text\r\n")}

    refused = study.admin.request("POST", path, files=files, headers={"Accept-Language": "tr"})
    outsider = site.person("outsider").upload(path, b"x" * LARGE)
    signed_out = requests.post(site.url + path, data=b"x" * LARGE)

    assert [reply.status_code for reply in (refused, outsider, signed_out)] == [400, 404, 401]
    assert refused.headers["Content-Language"] == "tr"
    assert refused.headers["Cache-Control"] == "no-store"
    assert "902" in refused.text


def test_an_upload_that_breaks_off_adds_nothing_and_harms_no_later_one(site):
    study = Study(site, scenes=0)
    sent = study.admin.http.prepare_request(
        requests.Request("POST", f"{site.url}{study.url}/scenes/", files={"file": ("file.csv", FILE)})
    )
    head = "".join(f"{name}: {value}\r\n" for name, value in sent.headers.items())
    with socket.create_connection(("127.0.0.1", site.port)) as line:
        line.sendall(f"POST {sent.path_url} HTTP/1.1\r\nHost: localhost\r\n{head}\r\n".encode())
        line.sendall(sent.body[: sent.body.index(b"s800,")])
        line.shutdown(socket.SHUT_WR)
        line.recv(100)

    assert ok(study.admin.upload(f"{study.url}/scenes/", FILE))["added"] == len(TEXTS)


def test_a_process_that_died_while_waiting_is_replaced(site):
    study = Study(site, scenes=0)
    ok(study.admin.upload(f"{study.url}/scenes/", FILE))
    for reader in readers(site):
        reader.kill()
        wait_for(lambda reader=reader: has_ended(reader) and reader.num_threads() == 1)

    assert ok(study.admin.upload(f"{study.url}/scenes/", FILE))["unchanged"] == len(TEXTS)
