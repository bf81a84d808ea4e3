"""The child process that compiles the kernels."""

import numba

from clustering import precompile


def test_it_does_not_import_the_current_folders_package(tmp_path, monkeypatch, capfd):
    (tmp_path / "clustering").mkdir()
    (tmp_path / "clustering" / "__init__.py").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(precompile, "_CHILD", "import clustering; print(clustering.__file__)")
    precompile.load_kernels(numba.njit(lambda: 1))  # in no cache, so a child is started
    assert capfd.readouterr().out.strip() == precompile.__file__.replace("precompile.py", "__init__.py")
