"""OpenSearch's security plugin: its users, its limiters of failed logins, and its audit log."""

import itertools
import json
import re
import uuid
from collections import Counter
from pathlib import Path

import urllib3

from tests.support.clusters import ADMIN, PASSWORD, PASSWORD_HASH
from tests.support.http import Server
from tests.support.sidecar import eventually

API = "/_plugins/_security/api"
TRIES_BY_NAME, TRIES_BY_ADDRESS = 3, 10

SEARCH = "indices:data/read/search"
FIELD_CAPS = "indices:data/read/field_caps*"
MSEARCH = "indices:data/read/msearch"
RUN_TEMPLATES = "indices:data/read/search/template"
RENDER = "indices:data/read/search/template/render"

_MANUAL = Path(__file__).parents[2] / "docs" / "security.md"
_ADMINS_ADDRESS = "127.0.0.200"  # so that a test which gets the sidecar's address blocked does not lock the admin out
_AUDIT_LINE = re.compile(r"\]\[audit *\] \[[^]]*\] (\{.*\})\n")


def manuals_role(without=(), add=(), add_to_cluster=(), **limits):
    """The role in docs/security.md, with other permissions, or with limits such as `dls` and `fls`."""
    role = json.loads(re.search(r"```json\n(.*?)```", _MANUAL.read_text(), re.DOTALL)[1])
    [on_index] = role["index_permissions"]
    assert set(without) <= {*role["cluster_permissions"], *on_index["allowed_actions"]}
    role["cluster_permissions"] = [one for one in (*role["cluster_permissions"], *add_to_cluster) if one not in without]
    on_index["allowed_actions"] = [one for one in (*on_index["allowed_actions"], *add) if one not in without]
    on_index |= limits
    return role


class Caller(Server):
    """A server as one user sees it. Unlike urllib3's own default headers, the login stays when a request has others."""

    def __init__(self, url, name=None, password=PASSWORD, address="127.0.0.1", **pool_options):
        super().__init__(url, source_address=(address, 0), **pool_options)
        self._login = urllib3.make_headers(basic_auth=f"{name}:{password}") if name else {}

    def request(self, method, path, json=None, headers=None, **options):
        return super().request(method, path, json, headers={**self._login, **(headers or {})}, **options)


class Plugin:
    def __init__(self, node):
        self.node = node
        self.admin = self.caller(ADMIN, address=_ADMINS_ADDRESS)
        self._run, self._numbers = uuid.uuid4().hex[:6], itertools.count()
        # The stock mapping gives every user a few permissions, such as `_msearch`.
        self.put("rolesmapping/own_index", {"users": []})
        self._marker = self.caller(self.user(), address=_ADMINS_ADDRESS)

    def caller(self, name=None, **options):
        """The cluster itself, as this user."""
        return Caller(self.node.url, name, ca_certs=str(self.node.ca), **options)

    def user(self, *roles, **attributes):
        """The name of a new user, of whom no sidecar remembers anything. A string stands for a stock role."""
        name = f"user-{self._run}-{next(self._numbers)}"
        stock = [role for role in roles if isinstance(role, str)]
        own = {f"{name}-{number}": role for number, role in enumerate(roles) if role not in stock}
        for role_name, role in own.items():
            self.put(f"roles/{role_name}", role)
        account = {"opendistro_security_roles": list(own), "backend_roles": stock, "attributes": attributes}
        self.put(f"internalusers/{name}", {"hash": PASSWORD_HASH, **account})
        return name

    def put(self, path, body):
        self.admin.json(f"{API}/{path}", body, method="PUT")

    def turn_limiters_on(self, trusted_proxies=None, ignored_hosts=()):
        """This also clears their counts and blocks."""
        config = self.admin.json(f"{API}/securityconfig", method="GET")["config"]
        lasting = {"time_window_seconds": 3600, "block_expiry_seconds": 3600}
        config["dynamic"]["auth_failure_listeners"] = {
            "by_address": {"type": "ip", "allowed_tries": TRIES_BY_ADDRESS, "ignore_hosts": ignored_hosts, **lasting},
            "by_name": {"type": "username", "authentication_backend": "internal", "allowed_tries": TRIES_BY_NAME}
            | lasting,
        }
        config["dynamic"]["http"]["xff"] |= {
            "enabled": bool(trusted_proxies),
            "internalProxies": trusted_proxies or "-",
        }
        self.put("securityconfig/config", config)

    def audit(self):
        return Audit(self.node.log, self._marker)


class Audit:
    """Reads the failures that the audit log gains from now on."""

    def __init__(self, log, marker):
        self._log, self._marker = log, marker
        self._offset = log.stat().st_size
        self.events()

    def events(self):
        """The failures since the last call. The log is written late, so this causes one more and waits for that."""
        mark = f"mark-{uuid.uuid4().hex}"
        assert self._marker.get(f"/{mark}/_count").status == 403

        def written():
            with self._log.open("rb") as log:
                log.seek(self._offset)
                text = log.read()
            is_there = any(mark in line for line in _AUDIT_LINE.findall(text.decode()))
            return text if is_there and text.endswith(b"\n") else None

        text = eventually(written)
        self._offset += len(text)
        events = [json.loads(line) for line in _AUDIT_LINE.findall(text.decode()) if mark not in line]
        return [one for one in events if not one["audit_category"].startswith(("COMPLIANCE_", "INDEX_EVENT"))]

    def failures(self):
        """How often each failure happened since the last call, by the permission that was missing or by category."""
        return Counter(one.get("audit_request_privilege", one["audit_category"]) for one in self.events())
