"""Reading a generated page as a browser would."""

from html.parser import HTMLParser

import pytest


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self._in_style = [], "", False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self._in_style = tag == "style"

    def handle_data(self, data):
        self.text += "" if self._in_style else data

    def values(self, attribute):
        return [found[attribute] for _, found in self.tags if attribute in found]

    @property
    def verdicts(self):
        return [name.split()[1] for name in self.values("class") if name.startswith("verdict ")]


@pytest.fixture(scope="session")
def read_page():
    return lambda source: Page(source if isinstance(source, str) else source.read_text("utf-8"))
