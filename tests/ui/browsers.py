"""Chromium and Firefox behind the same few calls. Each has one tab, and opens only local files."""

import base64
import json
import os
import re
import shutil
import subprocess

import websocket

from bench.browser import PATIENCE_SECONDS, Browser, BrowserError

HEIGHT = 800


class Chromium(Browser):
    def __init__(self, folder):
        super().__init__(folder / "profile")
        self.downloads = folder
        self.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder))

    def mouse(self, steps):
        kinds = {"move": "mouseMoved", "down": "mousePressed", "up": "mouseReleased"}
        for action, place in steps:
            self.call("Input.dispatchMouseEvent", type=kinds[action], clickCount=1,
                      button="none" if action == "move" else "left", **place)

    def key(self, key):
        # Without its code, Escape would not do what the browser itself does with it.
        typed = {"text": key} if len(key) == 1 else {}
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, **typed,
                  windowsVirtualKeyCode=27 if key == "Escape" else 0)

    def type(self, text):
        self.call("Input.insertText", text=text)

    def reload(self):
        loads = len(self.told("Page.loadEventFired"))
        self.call("Page.reload")
        while len(self.told("Page.loadEventFired")) == loads:
            self.receive()
        self.settle()

    def complaints(self):
        return [each for method in ["Runtime.exceptionThrown", "Runtime.consoleAPICalled",
                                    "Log.entryAdded", "Page.javascriptDialogOpening"]
                for each in self.told(method)]

    def requests(self):
        return [each["request"]["url"] for each in self.told("Network.requestWillBeSent")]


# Firefox stays off the network: it looks up no name, and its own services are off.
PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.update.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    # The rest makes the tests quicker, and says where saved pictures go.
    "dom.ipc.processPrelaunch.enabled": False,
    "dom.ipc.keepProcessesAlive.file": 1,
    "general.smoothScroll": False,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
}
COMPLAINTS = ["log.entryAdded", "browsingContext.userPromptOpened"]
KEYS = {"Escape": "\ue00c", "ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014",
        "ArrowDown": "\ue015"}


class Firefox:
    """It speaks WebDriver BiDi itself, on a loopback port of its choice, so it needs no driver."""

    def __init__(self, folder):
        self.downloads = folder
        profile = folder / "profile"
        profile.mkdir()
        (profile / "user.js").write_text("".join(
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
            for name, value in {**PREFERENCES, "browser.download.dir": str(folder)}.items()))
        self.process = subprocess.Popen(
            [shutil.which("firefox-esr") or "firefox", "--headless", "--no-remote", "--profile",
             profile, "--remote-debugging-port", "0", "about:blank"],
            env={**os.environ, "HOME": str(folder), "MOZ_CRASHREPORTER_DISABLE": "1",
                 "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},
            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        self.socket = websocket.create_connection(
            f"{self.await_address()}/session", PATIENCE_SECONDS, suppress_origin=True,
            http_no_proxy=["*"], skip_utf8_validation=True)
        self.calls, self.events = 0, []
        self.call("session.new", capabilities={})
        self.tab = self.call("browsingContext.getTree")["contexts"][0]["context"]
        self.call("session.subscribe", contexts=[self.tab], events=[
            *COMPLAINTS, "network.beforeRequestSent", "browsingContext.load"])

    def await_address(self):
        with self.process.stderr as log:
            for line in log:
                if found := re.search(r"BiDi listening on (ws://\S+)", line):
                    return found[1]
        raise BrowserError("Firefox did not start")

    def close(self):
        self.socket.shutdown()
        self.process.terminate()
        self.process.wait(PATIENCE_SECONDS)

    def call(self, method, **parameters):
        self.calls += 1
        self.socket.send(json.dumps({"id": self.calls, "method": method, "params": parameters}))
        while (message := json.loads(self.socket.recv())).get("id") != self.calls:
            self.events.append(message)
        if "error" in message:
            raise BrowserError(f"{method}: {message['message']}")
        return message["result"]

    def resize(self, width, height):
        self.call("browsingContext.setViewport", context=self.tab,
                  viewport={"width": width, "height": height})

    def told(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def load(self, method, **parameters):
        """Firefox's own wait would end early if the old page wrote to its history meanwhile."""
        def loads():
            return sum(e["url"].startswith("file:") for e in self.told("browsingContext.load"))

        before = loads()
        self.call(method, context=self.tab, wait="none", **parameters)
        while loads() == before:
            self.events.append(json.loads(self.socket.recv()))
        self.settle()

    def open(self, page, fragment=""):
        self.events.clear()
        # A query of its own makes it a new document, also where only the fragment differs.
        self.load("browsingContext.navigate",
                  url=f"{page.resolve().as_uri()}?{self.calls}{fragment}")

    def reload(self):
        self.load("browsingContext.reload")

    def evaluate(self, script):
        answer = self.call("script.callFunction", target={"context": self.tab}, awaitPromise=True,
                           functionDeclaration=f"async () => JSON.stringify([await ({script})])")
        if answer["type"] == "exception":
            raise BrowserError(f"{script}: {answer['exceptionDetails']['text']}")
        return json.loads(answer["result"]["value"])[0]

    settle = Browser.settle

    def act(self, device, *actions):
        self.call("input.performActions", context=self.tab,
                  actions=[{"type": device, "id": device, "actions": actions}])

    def mouse(self, steps):
        self.act("pointer", *({"type": f"pointer{action.title()}", "button": 0,
                               "x": round(place["x"]), "y": round(place["y"])}
                              for action, place in steps))

    def key(self, key):
        self.type([KEYS.get(key, key)])

    def type(self, text):
        self.act("key", *({"type": kind, "value": letter}
                          for letter in text for kind in ("keyDown", "keyUp")))

    def screenshot(self, file):
        picture = self.call("browsingContext.captureScreenshot", context=self.tab)
        file.write_bytes(base64.b64decode(picture["data"]))

    def complaints(self):
        return [each for method in COMPLAINTS for each in self.told(method)]

    def requests(self):
        return [each["request"]["url"] for each in self.told("network.beforeRequestSent")]
