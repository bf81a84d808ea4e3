"""Which fields count as titles."""

import pytest

from sidecar.topics.fields import is_title


@pytest.mark.parametrize("name", ["title", "Subject", "pageTitle", "product_name", "product.name", "title.english"])
def test_a_title(name):
    assert is_title(name)


@pytest.mark.parametrize(
    "name", ["body", "filename", "status.name", "assignee.displayName", "userName", "author.title"]
)
def test_no_title(name):
    assert not is_title(name)
