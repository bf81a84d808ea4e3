"""Signing for Amazon OpenSearch Service. The gate checks each signature before the real cluster gets the request."""

import gzip
import http.client
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import psutil
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sidecar.commands.demo.process import free_port
from sidecar.proxy.aws import credentials
from tests.support import aws, corpus
from tests.support.all_matches import counted_and_clicked
from tests.support.gate import Gate
from tests.support.http import Server
from tests.support.searches import JAGUAR, JSON, NDJSON, lines
from tests.support.sidecar import ANTFACETS, eventually, serving


@pytest.fixture(scope="module", autouse=True)
def no_real_credentials():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in aws.NO_CREDENTIALS.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="module")
def started(cluster):
    """The first node is down, so a signature must be made for the node that gets it."""
    with Gate(cluster) as gate:
        nodes = f"http://127.0.0.1:{free_port()},{gate.url}"
        with serving(nodes, *aws.FLAGS, "--workers", 1, "--budget", 30, env=aws.CREDENTIALS) as sidecar:
            yield gate, sidecar


@pytest.fixture
def door(started):
    eventually(lambda: started[1].metric("antfacets_queued_hits") == 0)  # the last test's windows
    started[0].clear()
    started[0].fault = aws.front_door("es")
    return started[0]


@pytest.fixture
def signing(started, door):
    return started[1]


def sent_as_it_is(server, method, target):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    connection._encode_request = str.encode  # as curl does, where http.client allows only ASCII
    connection.request(method, target)
    reply = connection.getresponse()
    answer = reply.status, json.loads(reply.read())
    connection.close()
    return answer


def run(*arguments, env=aws.CREDENTIALS, command=ANTFACETS):
    environment = {**os.environ, **env}
    return subprocess.run([*command, *arguments], env=environment, capture_output=True, text=True, timeout=300)


def test_the_gate_refuses_what_is_not_signed_and_what_is_changed_after_signing(door, signing, web):
    assert (sent_as_it_is(Server(door.url), "GET", "/")[0], signing.get("/").status) == (403, 200)
    door.fault = aws.front_door("aoss")
    assert signing.get(f"/{web}/_count").status == 403

    def changing(seen):
        seen.path += "&q=cat"
        return aws.front_door("es")(seen)

    door.fault = changing
    assert signing.get(f"/{web}/_count?pretty").status == 403


def test_topics_work_and_the_sidecars_own_calls_are_signed_too(signing, door, web):
    assert len(counted_and_clicked(signing, f"{web},{web}*")) >= 3
    assert signing.json(f"/{web}/_search?q=jaguar+OR+cat*")["topics"]["status"] == "complete"
    template = {"source": {"query": {"match": {"body": "{{words}}"}}}, "params": {"words": "jaguar"}}
    assert signing.json(f"/{web}/_search/template", template)["topics"]["status"] == "complete"
    assert door.windows()


def test_a_callers_own_signature_and_amazon_headers_are_dropped(signing, door, web):
    for authorization in ("Basic YTpi", "AWS4-HMAC-SHA256 Credential=theirs"):
        theirs = {"Authorization": authorization, "X-Amz-Date": "theirs", "X-Amz-Meta-Note": "theirs", "X-Other": "a"}
        assert signing.json(f"/{web}/_search", {"query": JAGUAR}, headers=theirs)["topics"]["buckets"]
    for record in door.seen:
        assert "theirs" not in str(record.headers)
        assert record.headers["X-Other"] == "a"
        assert aws.signed_by(record)[1] == ["host", "x-amz-content-sha256", "x-amz-date", "x-amz-security-token"]


@pytest.mark.parametrize("query", ["q=a+AND+b", "q=a%20AND%20b", "q=a+b;default_operator=AND", "q=%2Ba+%2Bb&df=*"])
def test_a_delete_by_query_deletes_what_it_would_without_the_sidecar(signing, cluster, query):
    texts = ["a b", "a", "b", "and"]
    with corpus.indexed(cluster, {text: {"body": text} for text in texts}) as index:
        assert sent_as_it_is(signing, "POST", f"/{index}/_delete_by_query?refresh&{query}")[1]["deleted"] == 1
        left = cluster.json(f"/{index}/_search")["hits"]["hits"]
    assert {hit["_id"] for hit in left} == {"a", "b", "and"}


PIECES = [*"xö+*,;&=~:/?#'\"[|%", "%2B", "%3b", "%26", "%25", "%C3%B6", "%FF", "size="]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
@example("x;==size=y")
@example("%%41")
def test_the_cluster_reads_any_query_string_as_it_would_have(started, cluster, web, text):
    gate, signing = started
    gate.fault = aws.front_door("es")
    # The cluster's error quotes the value of `size` as it has read it.
    target = f"/{web}/_search?topics=false&size=x{text}"
    wanted = sent_as_it_is(cluster, "GET", target.replace("topics=false&", ""))
    status, reply = sent_as_it_is(signing, "GET", target)
    assert status == wanted[0]
    if "begins no escape" in str(reply):
        assert "escape sequence" in str(wanted)
    else:
        assert reply == wanted[1]


def test_the_guards_judge_what_is_sent(signing, door, web):
    status, reply = sent_as_it_is(signing, "POST", f"/{web}/_delete_by_query?refresh;=q=NOT+_topics:cars")
    assert (status, door.seen) == (400, [])
    assert "_topics" in reply["error"]["reason"]


@pytest.mark.parametrize(
    "name", ["a%2Fb", "a+b", "a%20b", "a,b*", "größe+", "größe%20", "gr%C3%B6%C3%9Fe", "a:b@c=d", "a|b[1]"]
)
def test_an_odd_id_names_the_same_document(signing, cluster, web, name):
    for path in (f"/{web}/_doc/{name}", f"/{web}/_doc/{name}/"):
        assert sent_as_it_is(signing, "GET", path) == sent_as_it_is(cluster, "GET", path)


@pytest.mark.parametrize("way", ["plain", "chunked", "gzip"])
def test_a_large_body_arrives_whole(signing, door, cluster, way):
    body = lines(*(one for _ in range(30) for one in ({"index": {}}, {"body": os.urandom(50_000).hex(" ", 100)})))
    sent = gzip.compress(body, 1) if way == "gzip" else body
    headers = {**NDJSON, **({"Content-Encoding": "gzip"} if way == "gzip" else {})}
    with corpus.indexed(cluster, {"1": {"body": "first"}}) as index:
        reply = signing.post(f"/{index}/_bulk", body=iter([sent]) if way == "chunked" else sent, headers=headers).json()
    assert (reply["errors"], len(reply["items"])) == (False, 30)
    assert [record.body for record in door.seen] == [sent]


def test_a_refusal_that_quotes_the_session_token_reaches_the_caller_without_it(signing, door, web):
    door.fault = lambda seen: seen.answer(403, {"message": f"should be {seen.headers['X-Amz-Security-Token']}"})
    for reply in (signing.get("/"), signing.post(f"/{web}/_search", {"query": JAGUAR}, headers=JSON)):
        assert (reply.status, reply.json()) == (403, {"message": "should be (hidden)"})
    assert not any(secret in signing.log.read_text() for secret in (aws.TOKEN, *aws.KEYS.values()))


def test_a_percent_sign_that_the_cluster_would_refuse_is_refused(signing, door, web):
    reply = signing.raw(f"POST /{web}/_delete_by_query?q=100%+x".encode())
    assert reply.startswith(b"HTTP/1.1 400")
    assert door.seen == []


def test_credentials_are_renewed_and_no_search_waits_for_that(cluster, web, tmp_path):
    given, asked, config = tmp_path / "given.json", tmp_path / "asked", tmp_path / "config"
    config.write_text(
        f"[default]\ncredential_process = sh -c 'until cat {given} 2>/dev/null; do touch {asked}; sleep 0.1; done'"
    )

    def give(key):
        soon = (datetime.now(UTC) + timedelta(minutes=4)).isoformat()  # so that botocore asks again at each look
        keys = {"Version": 1, "AccessKeyId": key, "SecretAccessKey": aws.KEYS[key], "SessionToken": aws.TOKEN}
        (tmp_path / "new").write_text(json.dumps({**keys, "Expiration": soon}))
        (tmp_path / "new").rename(given)

    def key_in_use():
        assert sidecar.json(f"/{web}/_count")["count"]
        return aws.signed_by(gate.seen[-1])[0]

    give(aws.FIRST_KEY)
    flags = (*aws.FLAGS, "--aws-service", "aoss", "--workers", 1)
    with Gate(cluster) as gate, serving(gate.url, *flags, env={"AWS_CONFIG_FILE": str(config)}) as sidecar:
        gate.fault = aws.front_door("aoss")
        assert sidecar.get("/_antfacets/ready").status == 200
        given.unlink()
        try:
            eventually(asked.exists)  # and it hangs
            assert key_in_use() == aws.FIRST_KEY
        finally:
            give(aws.SECOND_KEY)
        eventually(lambda: key_in_use() == aws.SECOND_KEY)


@pytest.mark.parametrize(
    ("service", "refusal"),
    [("es", {"message": "The security token included in the request is expired"}), ("aoss", aws.FORBIDDEN)],
)
def test_a_refused_signature_is_seen_and_a_rotated_file_is_read_again(cluster, web, tmp_path, service, refusal):
    def write(key):
        file.write_text(f"[default]\naws_access_key_id = {key}\naws_secret_access_key = {aws.KEYS[key]}\n")

    def only_the_second_key(seen):
        is_old = aws.signed_by(seen)[0] == aws.FIRST_KEY
        return seen.answer(403, refusal) if is_old else aws.front_door(service)(seen)

    file = tmp_path / "credentials"
    write(aws.FIRST_KEY)
    flags, env = (*aws.FLAGS, "--aws-service", service, "--workers", 1), {"AWS_SHARED_CREDENTIALS_FILE": str(file)}
    with Gate(cluster) as gate, serving(gate.url, *flags, env=env) as sidecar:
        gate.fault = only_the_second_key
        assert sidecar.get(f"/{web}/_count").status == 403
        assert sidecar.metric("antfacets_upstream_errors_total", kind="signature") == 1
        assert "refused by AWS" in [event["event"] for event in sidecar.events()]
        ready = sidecar.get("/_antfacets/ready")
        assert (ready.status, "signature" in ready.json()["error"]["reason"]) == (503, True)
        write(aws.SECOND_KEY)
        eventually(lambda: sidecar.get("/_antfacets/ready").status == 200)
        assert sidecar.get(f"/{web}/_count").status == 200


@pytest.mark.parametrize(
    "refusal", [{"Message": "User: a is not authorized to perform: es:ESHttpGet"}, {"error": {"type": "security"}}]
)
def test_a_call_that_the_role_may_not_make_is_not_taken_for_a_bad_signature(signing, door, refusal):
    refused = signing.metric("antfacets_upstream_errors_total", kind="signature")
    door.fault = lambda seen: seen.answer(403, refusal)
    assert (signing.get("/").json(), signing.get("/_antfacets/ready").status) == (refusal, 200)
    assert signing.metric("antfacets_upstream_errors_total", kind="signature") == refused


def test_bodies_that_the_temporary_folder_cannot_hold_are_answered(signing, door):
    def take(seen):
        return aws.front_door("es")(seen) or seen.answer(200, {})

    door.fault, bodies = take, [os.urandom(7 << 20) for _ in range(2)]
    [worker] = psutil.Process(signing.process.pid).children()
    limits = worker.rlimit(psutil.RLIMIT_FSIZE)
    worker.rlimit(psutil.RLIMIT_FSIZE, (3_000_000, limits[1]))
    try:
        with ThreadPoolExecutor(2) as pool:
            replies = list(pool.map(lambda body: signing.post("/_bulk", body=body, headers=NDJSON), bodies))
    finally:
        worker.rlimit(psutil.RLIMIT_FSIZE, limits)
    assert [reply.status for reply in replies] == [200, 200]
    assert {record.body for record in door.seen} == set(bodies)


def test_a_worker_that_is_started_long_after_the_master_does_not_sign_with_its_old_credentials(monkeypatch):
    for name, value in aws.CREDENTIALS.items():
        monkeypatch.setenv(name, value)
    renewed = credentials.Renewed(aws.REGION)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", aws.SECOND_KEY)
    monkeypatch.setattr(credentials, "_SURELY_VALID", 0)
    assert renewed.current().access_key == aws.SECOND_KEY


@pytest.mark.parametrize("service", ["es", "aoss"])
def test_check_signs_and_needs_nothing_that_serverless_lacks(door, web, service):
    door.fault = aws.front_door(service)
    done = run("check", "--upstream", door.url, *aws.FLAGS, "--aws-service", service, "--index", web, "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout)["searches"][0]["topics"]
    assert "404" not in done.stdout


def test_learn_signs_and_needs_nothing_that_serverless_lacks(door, cluster, big, tmp_path):
    door.fault = aws.front_door("aoss")
    signed, plain = tmp_path / "signed", tmp_path / "plain"
    done = run("learn", "--upstream", door.url, *aws.FLAGS, "--aws-service", "aoss", "--index", big, "--output", signed)
    assert done.returncode == 0, done.stdout + done.stderr
    run("learn", "--upstream", cluster.url, "--index", big, "--output", plain)
    assert signed.read_bytes() == plain.read_bytes()


def test_check_says_that_aws_refused_it(door, web):
    done = run("check", "--upstream", door.url, *aws.FLAGS, "--aws-region", "us-east-1", "--index", web)
    assert done.returncode == 1
    assert "signature does not match" in done.stdout
    assert "--aws-region" in done.stdout


def test_check_and_learn_name_what_the_data_access_policy_of_serverless_lacks(door, web, tmp_path):
    flags = ("--upstream", door.url, *aws.FLAGS, "--aws-service", "aoss")
    door.fault = lambda seen: seen.answer(403, aws.FORBIDDEN)
    checked = run("check", *flags, "--index", web)
    assert (checked.returncode, "Cluster" in checked.stdout) == (1, False)
    assert "data access policy" in " ".join(checked.stdout.split())
    learnt = run("learn", *flags, "--output", tmp_path / "profile")
    assert (learnt.returncode, "aoss:DescribeIndex" in learnt.stdout + learnt.stderr) == (1, True)


WITHOUT_BOTOCORE = "import runpy, sys; sys.modules['botocore'] = None; runpy.run_module('sidecar', run_name='__main__')"


@pytest.mark.parametrize(
    ("flags", "options", "named"),
    [
        (aws.FLAGS[:2], {}, "lend_aws_role"),
        (aws.FLAGS, {"env": {}}, "no credentials for AWS"),
        (aws.FLAGS, {"command": [sys.executable, "-c", WITHOUT_BOTOCORE]}, "antfacets[aws]"),
    ],
)
def test_serve_stops_with_one_line(door, flags, options, named):
    stopped = run("serve", "--upstream", door.url, "--port", str(free_port()), *flags, **options)
    [line] = stopped.stderr.splitlines()
    assert (stopped.returncode, door.seen) == (1, [])
    assert named in line
