"""What a reload lets go."""

import gc
import threading
import weakref

from werkzeug.test import Client

import clustering
from sidecar.config.settings import Settings
from sidecar.server.reload import ReloadingApp
from tests.support.sidecar import eventually


def test_the_old_application_goes_with_its_threads_and_its_profile(tmp_path, request):
    path, blank = tmp_path / "topics.profile", clustering.learn(["too little"])
    blank.named("old").save(path)

    def read_settings():
        return Settings(upstream="http://127.0.0.1:1", profile=path, budget=60)

    def threads():
        return {thread for thread in threading.enumerate() if thread.name.startswith("topics")}

    before, first = threads(), read_settings()  # `serve` holds its first settings for good
    clustering.warm_up()
    request.addfinalizer(gc.unfreeze)
    app = ReloadingApp(first, read_settings, tmp_path)
    assert Client(app).post("/_antfacets/cluster", json={"docs": [{"id": "1", "title": "Lid"}]}).status_code == 200
    old_part, old_threads = weakref.ref(app.settings.profile_file.parts[0]), threads() - before
    assert old_threads

    assert app.accept(app.begin_reading())
    assert app.settings.profile_file.parts[0] is old_part()
    eventually(lambda: not old_threads & threads())

    blank.named("new").save(path)
    assert app.accept(app.begin_reading())
    assert (old_part(), app.settings.profile_file.parts[0].name) == (None, "new")
