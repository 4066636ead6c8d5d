// Pyodide with gaai's runtime in it. A browser's worker and `gaai check --browser` both start it this way.
const START = `
import shutil, site, sys
sys.path += ["/gaai/own"]
shutil.copytree("/gaai/libraries", site.getsitepackages()[0], dirs_exist_ok=True)
from gaai.site import live_reader
live_reader.prepare()
live_reader
`;

export async function startPython({ loadPyodide }, options, runtime) {
  const pyodide = await loadPyodide({ ...options, stdout() {}, stderr() {} });
  pyodide.unpackArchive(await runtime, "zip", { extractDir: "/gaai" });
  const reader = pyodide.runPython(START);

  // A package is fetched only once the code has failed for want of it. Then the run starts again.
  async function answer(archive, request, { running, printed, loading }) {
    pyodide.FS.writeFile("/tmp/lesson.zip", archive);
    for (;;) {
      running();
      const reply = reader.answer("/tmp/lesson.zip", JSON.stringify(request), printed);
      const wanted = Object.values(pyodide.lockfile.packages).find(({ imports }) => imports.includes(reply.missing));
      if (!wanted || wanted.name in pyodide.loadedPackages) return reply;
      reply.destroy();
      loading();
      const errors = [];
      await pyodide.loadPackage(wanted.name, { messageCallback() {}, errorCallback: (text) => errors.push(text) });
      if (errors.length) throw new Error(`${wanted.name}: ${errors.at(-1)}`);
    }
  }
  return { answer, files: pyodide.FS };
}
