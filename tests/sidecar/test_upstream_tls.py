"""A cluster whose CA states no key usage, as the one that Elasticsearch generates."""

import datetime
import ssl
from types import SimpleNamespace

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from sidecar.config.settings import Settings
from sidecar.proxy.call import Call
from sidecar.proxy.upstream import Upstream
from sidecar.wire.errors import Unreachable
from tests.support.gate import Gate


def authority_without_key_usage():
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "generated CA")])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return trustme.CA.from_pem(certificate.public_bytes(pem), secret)


@pytest.fixture(autouse=True)
def as_strict_as_python_3_13(monkeypatch):
    default = ssl.create_default_context

    def strict(*args, **options):
        context = default(*args, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict)


def status_of(certificate, trusted, folder):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(tls)
    trusted.cert_pem.write_to_path(folder / "ca.pem")
    with Gate(SimpleNamespace(port=None), tls=tls) as gate:
        gate.fault = lambda seen: seen.answer(200, {})
        reply = Upstream(Settings(upstream=gate.url, upstream_ca=folder / "ca.pem")).send(
            Call("GET", "/"), None, "pass"
        )
        reply.content()
        return reply.status


def test_it_is_trusted_for_its_own_hosts_only(tmp_path):
    authority = authority_without_key_usage()
    assert status_of(authority.issue_cert("127.0.0.1"), authority, tmp_path) == 200
    for certificate in (authority.issue_cert("other.example"), trustme.CA().issue_cert("127.0.0.1")):
        with pytest.raises(Unreachable, match="certificate verify failed"):
            status_of(certificate, authority, tmp_path)
