"""Drives headless Chromium through its DevTools protocol on two pipes, needing no package."""

import base64
import fcntl
import json
import os
import select
import shutil
import subprocess
from pathlib import Path
from typing import Any

PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
PATIENCE_SECONDS = 60


class BrowserError(Exception):
    """Chromium, or a script in the page, has failed."""


class Browser:
    """One tab. `events` holds all that Chromium has told of since the page was opened."""

    def __init__(self, profile: Path, width: int = 1280, height: int = 800) -> None:
        program = next((name for name in PROGRAMS if shutil.which(name)), None)
        if not program:
            raise BrowserError("Chromium is not installed")
        their_input, self.output = os.pipe()
        self.input, their_output = os.pipe()

        def give_pipes() -> None:
            copies = [fcntl.fcntl(pipe, fcntl.F_DUPFD, 5) for pipe in (their_input, their_output)]
            for number, copy in enumerate(copies, 3):
                os.dup2(copy, number)

        # Its sandbox does not start as root or in most containers, and the page is our own.
        self.process = subprocess.Popen(
            [program, "--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-pipe",
             "--disable-background-networking", "--disable-dev-shm-usage", "--hide-scrollbars",
             "--disable-component-update", "--disable-sync", "--disable-quic", "--no-first-run",
             f"--user-data-dir={profile}"],
            preexec_fn=give_pipes, close_fds=False, stderr=subprocess.DEVNULL,
        )
        os.close(their_input)
        os.close(their_output)
        self.unread = b""
        self.calls = 0
        self.events: list[Any] = []
        self.session: dict[str, str] = {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.resize(width, height)

    def close(self) -> None:
        """Chromium ends when its pipes close."""
        os.close(self.output)
        os.close(self.input)
        self.process.wait(PATIENCE_SECONDS)

    def receive(self) -> Any:
        while b"\0" not in self.unread:
            is_ready = select.select([self.input], [], [], PATIENCE_SECONDS)[0]
            more = os.read(self.input, 1 << 20) if is_ready else b""
            if not more:
                raise BrowserError("Chromium has stopped answering")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method: str, **parameters: Any) -> Any:
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": parameters, **self.session}
        os.write(self.output, json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.calls:
            pass
        if "error" in message:
            raise BrowserError(f"{method}: {message['error']}")
        return message["result"]

    def told(self, method: str) -> list[Any]:
        return [event["params"] for event in self.events if event["method"] == method]

    def resize(self, width: int, height: int) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def prefer(self, theme: str) -> None:
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": theme}])

    def open(self, page: Path, fragment: str = "") -> None:
        """Returns once the page has been drawn."""
        for address in ("about:blank", page.resolve().as_uri() + fragment):
            self.events.clear()
            self.call("Page.navigate", url=address)
            while not self.told("Page.loadEventFired"):
                self.receive()
        self.settle()

    def evaluate(self, script: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True,
                           awaitPromise=True)
        if "exceptionDetails" in answer:
            raise BrowserError(f"{script}: {answer['result'].get('description')}")
        return answer["result"].get("value")

    def settle(self) -> None:
        self.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def screenshot(self, file: Path) -> None:
        file.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
