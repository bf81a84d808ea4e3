"""A sidecar whose configuration file a test changes."""

import signal

import psutil

from tests.support.searches import JAGUAR
from tests.support.sidecar import eventually

FRESH = {"Connection": "close"}  # so that any worker may answer


class Reloadable:
    def __init__(self, sidecar, gate, config):
        self.sidecar, self.gate, self.config = sidecar, gate, config

    def reload(self, text):
        """Returns what the master logged, once each worker has followed it."""
        logged = len(self.sidecar.events())
        self.config.write_text(text)
        self.sidecar.process.send_signal(signal.SIGHUP)

        def ended():
            events = self.sidecar.events()[logged:]
            names = [event["event"] for event in events]
            return ("reload failed" in names or names.count("worker reloaded") == len(self.workers())) and events

        return {event["event"]: event for event in eventually(ended)}

    def workers(self):
        return psutil.Process(self.sidecar.process.pid).children()

    def windows(self, index):
        """The sizes of the window that searches get, from whichever workers answer."""
        replies = [self.sidecar.json(f"/{index}/_search", {"query": JAGUAR}, headers=FRESH) for _ in range(12)]
        return {reply["topics"]["window"] for reply in replies}
