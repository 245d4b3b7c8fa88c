"""A docstring's example is slow if it reads real polls, and skipped if it lacks its public data."""

import os

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    missing = not os.environ.get("HUSTINGS_DATA")
    for item in items:
        docstring = item.dtest.docstring if isinstance(item, pytest.DoctestItem) else ""
        if "# public data" in docstring:
            item.add_marker(pytest.mark.skipif(missing, reason="HUSTINGS_DATA is not set"))
        if "# public data" in docstring or 'forecast("us-president-2016"' in docstring:
            item.add_marker(pytest.mark.slow)
