"""`statlib mark`: a page on loopback for marking the whole class, one question at a time."""

import json
import math
import secrets
import threading
from collections import Counter
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from statlib.text import say, speaking
from statlib_tools.grading.marks.gradebook import Gradebook
from statlib_tools.grading.marks.store import Store, file_name
from statlib_tools.grading.reports import pages
from statlib_tools.grading.reports.folder import write_feedback, write_summaries

PER_PAGE = 50
MOST_REQUEST = 100_000  # bytes
MOST_REUSABLE = 12


class MarkingServer(ThreadingHTTPServer):
    """Only an address that holds the token is answered, so no other page or user can reach it."""

    def __init__(self, folder: Path, port: int = 0) -> None:
        self.store = Store(folder)
        self.book = Gradebook(self.store)
        self.token = secrets.token_urlsafe(24)
        self.lock = threading.Lock()  # the threads share the gradebook
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/{self.token}/"

    def current(self) -> Gradebook:
        """The gradebook, read again if the class has been regraded meanwhile."""
        course = self.store.course()
        if course != self.book.course:
            self.book = Gradebook(self.store)
        self.book.refresh_marks()
        return self.book

    def page(self, query: dict[str, str]) -> str:
        book = self.current()
        waiting = [question for question in book.questions if book.pending(question)]
        question = query.get("question") or (waiting or list(book.questions))[0]
        bank = reusable(book, question)
        # An order that marking does not change, so that nobody slips between two pages.
        rows = sorted(
            book.rows.values(), key=lambda r: r.computed(question).get("status") != "pending"
        )
        page = max(int(query.get("page", 1)), 1)
        rows_here = rows[(page - 1) * PER_PAGE : page * PER_PAGE]
        return pages.render(
            "marking.html",
            book=book,
            question=question,
            shown=((row, row.result and self.store.result(row.student)) for row in rows_here),
            page=page,
            pages=math.ceil(len(rows) / PER_PAGE),
            bank=bank,
            nonce=secrets.token_urlsafe(12),
        )

    def save(self, mark: dict[str, str]) -> dict[str, object]:
        book, question = self.current(), mark["question"]
        row = book.rows[mark["student"]]
        if mark["answer"] != row.computed(question).get("answer", ""):
            raise ValueError(
                say(
                    "Not saved: this answer has changed. Reload the page.",
                    "未保存：这个答案已有变动，请刷新页面。",
                )
            )
        points = float(mark["points"]) if mark["points"] else None
        book.set_mark(row, question, points, mark["comment"])
        write_feedback(book, row)
        with suppress(PermissionError):  # Excel has a sheet open; the next save will write it
            write_summaries(book)
        parts: Any = pages.TEMPLATES.get_template("parts.html").module
        return {
            "verdict": row.verdict(question),
            "score": parts.score(row, question),
            "left": len(book.pending(question)),
            "bank": reusable(book, question),
        }


def reusable(book: Gradebook, question: str) -> list[tuple[float | None, str]]:
    """Full marks, none, and the comments already given on this question, with their points."""
    given = [row.given[question] for row in book.rows.values() if question in row.given]
    used = Counter((mark["points"], mark["comment"]) for mark in given if mark["comment"])
    commonest = [pair for pair, _ in used.most_common(MOST_REUSABLE)]
    commonest.sort(key=lambda pair: (-(pair[0] or 0), pair[1]))  # buttons that stay in place
    return [(book.questions[question]["points"], ""), (0, ""), *commonest]


class Handler(BaseHTTPRequestHandler):
    server: MarkingServer
    timeout = 30

    def handle(self) -> None:
        with speaking(self.server.book.course.language):  # each request has a new thread
            super().handle()

    def route(self) -> str | None:
        token, _, rest = urlsplit(self.path).path[1:].partition("/")
        known = secrets.compare_digest(token.encode(), self.server.token.encode())
        return unquote(rest) if known else None

    def reply(self, body: str | bytes, kind: str = "text/html", status: int = 200) -> None:
        content = body.encode(errors="replace") if isinstance(body, str) else body
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(content)

    def do_GET(self) -> None:
        if (route := self.route()) is None:
            return self.send_error(HTTPStatus.FORBIDDEN)
        store = self.server.store
        files = {
            f"feedback/{file_name(s)}.html": store.feedback_file(s) for s in self.server.book.rows
        }
        files["report.html"] = store.folder / "report.html"
        try:
            if route:
                return self.reply(files[route].read_bytes())
            with self.server.lock:
                page = self.server.page(dict(parse_qsl(urlsplit(self.path).query)))
            return self.reply(page)
        except (KeyError, FileNotFoundError):
            return self.send_error(HTTPStatus.NOT_FOUND)
        except ValueError as error:
            return self.reply(str(error), "text/plain", HTTPStatus.BAD_REQUEST)

    def do_POST(self) -> None:
        if self.route() != "mark":
            return self.send_error(HTTPStatus.FORBIDDEN)
        try:
            if not 0 < (length := int(self.headers["Content-Length"])) <= MOST_REQUEST:
                raise ValueError(say("The comment is too long.", "评语太长。"))
            mark = {name: str(value) for name, value in json.loads(self.rfile.read(length)).items()}
            with self.server.lock:
                saved = self.server.save(mark)
            return self.reply(json.dumps(saved), "application/json")
        except (KeyError, TypeError, ValueError, AttributeError, OSError) as error:
            refusal = json.dumps({"error": str(error)})
            return self.reply(refusal, "application/json", HTTPStatus.BAD_REQUEST)

    def log_message(self, format: str, *arguments: object) -> None:
        """Addresses hold the token, so they are not printed."""
