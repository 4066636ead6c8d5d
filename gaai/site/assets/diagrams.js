// Material calls this stand-in for the first diagram that it meets, and only then is Mermaid downloaded.
(() => {
  const address = new URL(LIBRARY, document.currentScript.src);
  let settings, library;

  function load() {
    return new Promise((resolve, reject) => {
      const script = Object.assign(document.createElement("script"), { src: address, onerror: reject });
      script.onload = () => {
        const mermaid = window.mermaid;
        mermaid.initialize(settings);
        resolve(mermaid);
      };
      document.head.append(script);
    });
  }

  window.mermaid = {
    initialize: (given) => (settings = given),
    render: async (...diagram) => (await (library ??= load())).render(...diagram),
  };
})();
