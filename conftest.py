"""A docstring's example that says `# public data` is slow, and is skipped without that folder."""

import os

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    missing = not os.environ.get("HUSTINGS_DATA")
    for item in items:
        if isinstance(item, pytest.DoctestItem) and "# public data" in item.dtest.docstring:
            item.add_marker(pytest.mark.slow)
            item.add_marker(pytest.mark.skipif(missing, reason="HUSTINGS_DATA is not set"))
