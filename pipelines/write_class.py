"""The study cut down for a class, in a folder of its own: `make class`."""

import sys
from pathlib import Path

from ruamel.yaml import YAML

if __name__ == "__main__":
    yaml, folder = YAML(typ="safe"), Path(sys.argv[1])
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    params = yaml.load(Path(__file__).parents[1] / "params.yaml")
    params["corpora"]["compression"]["google_200k"]["skip"] = True
    params["saliency"]["seeds"] = [0]
    params["compression"] |= {"seeds": [0], "conditions": ["no_fixation", "ours"]}
    folder.mkdir(parents=True, exist_ok=True)
    yaml.dump(params, folder / "params.yaml")
