"""The language belongs to a block or to the whole process, and never to the environment."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from statlib.text import SETTING, language, set_language, speaking


def test_overlapping_blocks_in_two_threads_keep_their_own_language():
    both = Barrier(2, timeout=30)

    def heard(code):
        with speaking(code):
            both.wait()
            inside = language()
            both.wait()
        return inside

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(heard, ["zh", "en"])) == ["zh", "en"]
    assert language() == "en"


def test_a_choice_reaches_other_threads_and_leaves_the_environment_alone():
    set_language("zh")
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(language).result() == "zh"
    assert os.environ[SETTING] == "en"


def test_a_choice_made_inside_a_block_ends_with_it():
    with speaking("en"):
        set_language("zh")
        assert language() == "zh"
    assert language() == "en"


def test_a_process_starts_in_the_language_of_its_environment():
    script = "import statlib; print(statlib.say('en', 'zh'))"
    environment = os.environ | {SETTING: "zh_CN"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment).strip() == b"zh"
