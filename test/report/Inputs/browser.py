"""Runs a script in a page, in headless Chromium."""
import html
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path


def evaluate(page, body):
    """What the JavaScript function `body` returns once the page has loaded."""
    probe = f"<script>document.title = JSON.stringify((() => {{{body}}})())</script>"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        copy = Path(folder, "page.html")
        copy.write_text(Path(page).read_text() + probe)
        command = ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                   "--disable-background-networking", "--disable-component-update", "--disable-sync",
                   *(["--no-sandbox"] if os.geteuid() == 0 else []),
                   f"--user-data-dir={folder}/profile", "--dump-dom", copy.as_uri()]
        dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    return json.loads(html.unescape(re.findall("<title>(.*?)</title>", dom, re.S)[0]))
