// The manual's links use GitHub's anchors, so the heading "The plan" is #the-plan. JupyterLab
// calls that heading #The-plan, and would open the top of the page. This adds GitHub's anchors.

function addAnchors(page) {
  for (const heading of page.querySelectorAll("h1, h2, h3, h4, h5, h6")) {
    const lowerCase = heading.textContent.toLowerCase();
    const withoutPunctuation = lowerCase.replace(/[^\p{L}\p{N}_ -]/gu, "");
    const anchor = document.createElement("span");
    anchor.dataset.jupyterId = withoutPunctuation.replaceAll(" ", "-");
    heading.prepend(anchor);
  }
}

function watchForRenderedPages() {
  const observer = new MutationObserver((changes) => {
    for (const change of changes) {
      if (change.target.matches(".jp-RenderedMarkdown")) addAnchors(change.target);
    }
  });
  observer.observe(document.body, { childList: true, subtree: true });
}

// JupyterLab looks for an extension in this form, which saves us a build with Node.js.
window._JUPYTERLAB ??= {};
window._JUPYTERLAB["section-links"] = {
  init() {},
  async get() {
    return () => ({ id: "section-links:plugin", autoStart: true, activate: watchForRenderedPages });
  },
};
