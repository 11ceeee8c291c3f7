from pathlib import Path

import axe_playwright_python

_AXE = Path(axe_playwright_python.__file__).with_name("axe.min.js").read_text()
_SERIOUS = """async (options) => {
    const { violations } = await axe.run({ ...options, resultTypes: ["violations"] });
    return violations
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .map(({ id, nodes }) => `${id} at ${nodes[0].target}`);
}"""


def serious_findings(page, *rules):
    """Of axe-core, by all its rules unless some are named."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(_AXE)  # not as a script tag, which the content security policy forbids
    return page.evaluate(_SERIOUS, {"runOnly": rules} if rules else {})
