"""The parts of the static site that respond: explorers, and exercises that run in the browser.

Everything is written into one folder of the site. `root` is that folder's URL relative to the
page, ending in a slash, so the site works under any path.
"""

from statlib_tools.publish.interactive.exercises import exercise_page
from statlib_tools.publish.interactive.explorers import explorer_html, is_explorer
from statlib_tools.publish.interactive.files import SCRIPTS, STYLES, install
from statlib_tools.publish.interactive.runtime import install_runtime

__all__ = [
    "SCRIPTS",
    "STYLES",
    "exercise_page",
    "explorer_html",
    "install",
    "install_runtime",
    "is_explorer",
]
