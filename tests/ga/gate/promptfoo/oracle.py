"""Asks the real promptfoo what each test in suites/ says of each answer, and writes said.json.
It also has promptfoo write its three kinds of results for the suite in results/.

python -m tests.ga.gate.promptfoo.oracle PATH/TO/promptfoo
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote

HERE = Path(__file__).parent
ANSWERS = [
    *("Paris", "paris", " Paris", "Paris\n", "Paris\nRome", "Paris\rRome", "Paris, France", "France, Rome"),
    *("no", "10", "010", "1.5", "16 1000", "true", "null", "10 true null", "[1, 2.0]", "١٢", "a]", "-x"),
    *('{"n": 1, "city": "Paris"}', 'Paris, France: say "hi" to Rome', "Straße", "strasse", "οδος", "i"),
    *("İ", "café", "cafe\u0301", "\ufeffx", "🎸", "ParisZ AParis p{L} s{,2}", "English", ""),
]
PROVIDER = """module.exports = class {
  id() { return "%d"; }
  async callApi(prompt) { return { output: %s, metadata: { asked: encodeURI(prompt) } }; }
};"""


def said_of(command, suite, folder, environment):
    """For each prompt, a letter for each answer: P passed, F failed, E was an error."""
    providers = []
    for index, answer in enumerate(ANSWERS):
        (folder / f"{index}.cjs").write_text(PROVIDER % (index, json.dumps(answer)))
        providers.append(f"file://{folder / f'{index}.cjs'}")
    output = folder / f"{suite.stem}.json"
    options = ["--no-cache", "--no-write", "--no-table", "--no-progress-bar", "--output", output]
    subprocess.run([command, "eval", "-c", suite, *options, "--providers", *providers], env=environment)
    said = {}
    for result in json.loads(output.read_text())["results"]["results"]:
        letters = said.setdefault(unquote(result["response"]["metadata"]["asked"]), ["?"] * len(ANSWERS))
        letters[int(result["provider"]["id"])] = "PFE"[result["failureReason"]]
    return {prompt: "".join(letters) for prompt, letters in said.items()}


def main(command):
    with tempfile.TemporaryDirectory() as folder:
        quiet = {f"PROMPTFOO_DISABLE_{what}": "1" for what in ("TELEMETRY", "UPDATE", "SHARING")}
        environment = os.environ | quiet | {"PROMPTFOO_CONFIG_DIR": folder}
        version = subprocess.check_output([command, "--version"], env=environment, text=True).strip()
        node = subprocess.check_output(["node", "--version"], text=True).strip()
        paths = sorted((HERE / "suites").glob("*.yaml"))
        suites = {path.name: said_of(command, path, Path(folder), environment) for path in paths}
        outputs = ["--output", "results.json", "results.jsonl", "results.csv"]
        (HERE / "results/results.jsonl").unlink(missing_ok=True)
        line = [command, "eval", "-c", "suite.yaml", "--no-cache", "--no-table", "-j", "1", *outputs]
        subprocess.run(line, cwd=HERE / "results", env=environment)
        whole = HERE / "results/results.json"
        whole.write_text(whole.read_text().replace(str(whole.parent.resolve()), "."))
    said = {"promptfoo": version, "node": node, "answers": ANSWERS, "suites": suites}
    (HERE / "said.json").write_text(json.dumps(said, indent=1, sort_keys=True) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
