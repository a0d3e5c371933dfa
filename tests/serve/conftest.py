"""One browser of each kind, and one server for the editor, which all the page's tests share."""

import pytest

from tests.support.browser import DESKTOP, in_both_browsers, launched, watched
from tests.support.server import running
from unrender.api.loading import load_policy


@pytest.fixture(scope="package")
def browser(request):
    with launched(request.param) as browser:
        yield browser


def pytest_generate_tests(metafunc):
    """A test runs in Chromium, unless it is marked for both."""
    if "browser" in metafunc.fixturenames and in_both_browsers.mark not in metafunc.definition.own_markers:
        chromium = pytest.param("chromium", marks=pytest.mark.needs("chromium"))
        metafunc.parametrize("browser", [chromium], indirect=True, scope="package")


@pytest.fixture
def visit(browser):
    """Opens the page in a new profile, or in another tab of a page's own. It must then show no fault."""
    faults = []

    def visit(url, beside=None, **options):
        context = beside.context if beside else browser.new_context(**(options or DESKTOP))
        return watched(context.new_page(), url, faults)

    yield visit
    for context in browser.contexts:
        context.close()
    assert not faults


@pytest.fixture(scope="package")
def editor_url():
    with running(*load_policy("diagram", None)) as url:
        yield url
