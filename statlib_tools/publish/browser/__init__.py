"""The parts of the static site that respond: explorers, and exercises that run in the browser.

Everything is written into one folder of the site. `root` is that folder's URL relative to the
page, ending in a slash, so the site works under any path.
"""
