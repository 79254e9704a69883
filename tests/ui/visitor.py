"""What a reader does with a page, in any browser, with a real pointer and keyboard."""

import json

from harness import wait_until

SCRIPT_KEY = "</script><img src=x onerror=alert(1)>"
ROUNDS = 12  # that the town plays
BY_FRAME = 1  # on this axis, things lie where they do however long each frame took


class Visitor:
    def __init__(self, browser, folder):
        self.browser, self.folder = browser, folder
        self.evaluate, self.settle = browser.evaluate, browser.settle

    def open(self, name="report.html", fragment=""):
        self.browser.open(self.folder / name, fragment)

    def each(self, selector, what="textContent"):
        """A property of each visible element that matches."""
        return self.evaluate(f"""[...document.querySelectorAll({json.dumps(selector)})]
            .filter(e => e.checkVisibility()).map(e => e.{what})""")

    def rows(self, selector):
        return self.each(f"{selector} tbody tr", "innerText.split('\\t')")

    def status(self):
        return self.each("[role=status]")[0]

    def place(self, selector, text=""):
        """The middle of an element, which is scrolled into view if it is not."""
        return self.evaluate(f"""(() => {{
            const e = [...document.querySelectorAll({json.dumps(selector)})]
                .find(e => e.checkVisibility() && e.textContent.includes({json.dumps(text)}));
            e.scrollIntoView({{block: 'nearest', inline: 'nearest'}});
            const box = e.getBoundingClientRect();
            return {{x: box.x + box.width / 2, y: box.y + box.height / 2}};
        }})()""")

    def hover(self, place):
        self.browser.mouse([("move", place)])
        self.settle()

    def drag(self, start, end):
        self.browser.mouse([("move", start), ("down", start), ("move", end), ("up", end)])
        self.settle()

    def click_at(self, place):
        self.browser.mouse([("move", place), ("down", place), ("up", place)])
        self.settle()

    def click(self, selector, text=""):
        self.click_at(self.place(selector, text))

    def press(self, *keys):
        for key in keys:
            self.browser.key(key)
            self.settle()

    def search(self, text):
        self.evaluate("document.activeElement.blur()")
        self.browser.key("/")
        self.evaluate("document.activeElement.select()")
        self.browser.type(text)

    def choose(self, selector, index):
        """A headless browser opens no menu."""
        self.evaluate(f"""Object.assign(document.querySelector({json.dumps(selector)}),
            {{selectedIndex: {index}}}).dispatchEvent(new Event('change'))""")

    def travel(self, steps):
        """Back or Forward."""
        self.evaluate(f"""new Promise(done => {{
            addEventListener('hashchange', () => done(), {{once: true}});
            history.go({steps});
        }})""")
        self.settle()

    def save(self, name, ending):
        """Presses the button for a file's format, and gives the file once it has this ending."""
        file = self.browser.downloads / name
        self.click("button", f"Save {file.suffix[1:].upper()}")
        wait_until(lambda: file.exists() and file.read_bytes().endswith(ending))
        contents = file.read_bytes()
        file.unlink()
        return contents
