"""Checks a page in the browser with axe-core, and for sideways scrolling."""

from functools import cache

from tests import ROOT

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
PHONE = {"width": 360, "height": 740}
WIDE = {"width": 1440, "height": 900}


@cache
def _source():
    assert AXE.exists(), "axe-core is not installed: run scripts/test, or npm install"
    return AXE.read_text()


def violations(page):
    """What axe-core finds on the page as it stands, one line for each element."""
    page.evaluate(_source())  # Unlike a script tag, this leaves the page's own policy in force.
    found = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")["violations"]
    return [
        f"{rule['id']}: {node['html'][:160]}: {node['failureSummary']}"
        for rule in found
        for node in rule["nodes"]
    ]


def overflow_px(page):
    return page.evaluate("(({scrollWidth: a, clientWidth: b}) => a - b)(document.documentElement)")


def faults(page):
    """Violations and overflow: in the dark on a phone, then in the light on a wide screen."""
    found = []
    for scheme, size in (("dark", PHONE), ("light", WIDE)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        found += [f"{scheme}: {violation}" for violation in violations(page)]
        if extra_px := overflow_px(page):
            found.append(f"{size['width']} px: scrolls {extra_px} px sideways")
    return found
