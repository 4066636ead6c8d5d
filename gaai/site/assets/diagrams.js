// Material calls this stand-in for the first diagram that it meets, and only then is Mermaid downloaded.
(() => {
  const address = new URL(LIBRARY, document.currentScript.src);
  const given = ARGUMENTS;
  let settings, library;

  function download() {
    if (address.pathname.endsWith(".mjs")) return import(address).then((module) => module.default);
    return new Promise((resolve, reject) => {
      const onload = () => resolve(window.mermaid);
      document.head.append(Object.assign(document.createElement("script"), { src: address, onload, onerror: reject }));
    });
  }

  async function load() {
    const mermaid = await download();
    // Material's colours would paint over the author's theme.
    const colours = given.theme || given.themeVariables ? { themeCSS: "" } : {};
    mermaid.initialize({ ...settings, ...colours, ...given, startOnLoad: false });
    return mermaid;
  }

  window.mermaid = {
    initialize: (material) => (settings = material),
    render: async (...diagram) => (await (library ??= load())).render(...diagram),
  };
  addEventListener("load", async () => {
    const otherTheme = !window.document$ && document.querySelectorAll("pre.mermaid > code");
    if (otherTheme.length) (await load()).run({ nodes: otherTheme });
  });
})();
